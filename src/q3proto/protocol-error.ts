/** Bytes that are no valid message, or a message that does not fit on the wire. */
export class ProtocolError extends Error {
  override readonly name = 'ProtocolError';
}
