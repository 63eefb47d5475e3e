// pcap-parser ships no typings.
declare module 'pcap-parser' {
  interface PacketHeader {
    timestampSeconds: number;
    timestampMicroseconds: number;
    capturedLength: number;
  }

  interface Parser {
    on(event: 'globalHeader', listener: (header: { linkLayerType: number }) => void): this;
    on(event: 'packetHeader', listener: (header: PacketHeader) => void): this;
    on(event: 'packet', listener: (packet: { header: PacketHeader; data: Buffer }) => void): this;
    on(event: 'error', listener: (error: Error) => void): this;
  }

  export function parse(input: NodeJS.ReadableStream): Parser;
}
