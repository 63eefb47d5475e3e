import { atoi, detectFraming, infoGet, type ChannelKeys, type Connectionless, type Direction } from '../q3proto';
import { BoundedMap, type Endpoint } from '../common';
import { flowKey, type Datagram } from './datagram';
import { FlowMap } from './flow-map';

/** A client repeats its `connect` after 3 s. One that comes sooner is the same packet, captured twice. */
const DUPLICATE_MS = 1000;
/** Longer than the engine waits for a silent peer. */
const IDLE_MS = 300_000;
/** A channel counts from 1. A higher number right after a handshake is a straggler of the connection before. */
const MAX_FIRST_SEQUENCE = 64;
const MAX_HANDSHAKES = 1024;

/** What a handshake and the first sequenced datagram tell. */
export interface Opening {
  readonly client: Endpoint;
  readonly server: Endpoint;
  readonly userinfo: string;
  readonly keys: ChannelKeys;
}

interface Handshake {
  readonly client: Endpoint;
  readonly server: Endpoint;
  readonly userinfo: string;
  readonly timeMs: number;
  stage: 'asked' | 'accepted' | 'opened';
}

interface Entry<DecodedConnection> {
  readonly connection: DecodedConnection;
  /** How many sweeps had been made when its last datagram came. */
  seenAtSweep: number;
  /** The server has accepted a new handshake between the same endpoints. */
  superseded: boolean;
}

export interface Flow<DecodedConnection> {
  readonly entry: Entry<DecodedConnection>;
  readonly direction: Direction;
}

/**
 * Sorts datagrams into connections by following their handshakes. `open` makes the caller's state for each, and
 * `expire` hears of one that has long been silent.
 */
export class ConnectionTable<DecodedConnection> {
  /** By the flow from client to server. */
  private readonly handshakes = new BoundedMap<string, Handshake>(MAX_HANDSHAKES);
  private readonly flows = new FlowMap<Flow<DecodedConnection>>();
  /** A server knows a client by its address and qport, and follows it when a NAT changes its port. */
  private readonly byQport = new FlowMap<Entry<DecodedConnection>>();
  private sweeps = 0;
  private sweptMs = 0;

  constructor(
    private readonly open: (opening: Opening, replaced: DecodedConnection | undefined) => DecodedConnection,
    private readonly expire?: (connection: DecodedConnection) => void,
  ) {}

  /** Takes each connectionless packet, and tells the connection that it belongs to, if any. */
  seeConnectionless(
    { from, to, timeMs }: Datagram,
    { command, args }: Connectionless,
  ): Flow<DecodedConnection> | undefined {
    if (command === 'connect' && args.length > 0) {
      const key = flowKey(from, to);
      const known = this.handshakes.get(key);
      if (known?.userinfo !== args[0] || Math.abs(timeMs - known.timeMs) > DUPLICATE_MS) {
        this.handshakes.set(key, { client: from, server: to, userinfo: args[0], timeMs, stage: 'asked' });
      }
    } else if (command === 'connectresponse') {
      const handshake = this.handshakes.get(flowKey(to, from));
      if (handshake?.stage === 'asked') {
        handshake.stage = 'accepted';
        const old = this.flows.get(from, to);
        if (old) old.entry.superseded = true;
      }
    }
    return this.flows.get(from, to);
  }

  /** Takes each other datagram. */
  seeSequenced(datagram: Datagram): Flow<DecodedConnection> | undefined {
    const { from, to, timeMs } = datagram;
    if (timeMs - this.sweptMs > IDLE_MS) this.forgetIdle(timeMs);
    const known = this.flows.get(from, to);
    const current = known && !known.entry.superseded;
    const flow = current ? known : (this.start(datagram, known) ?? known ?? this.followPortChange(datagram));
    if (flow) flow.entry.seenAtSweep = this.sweeps;
    return flow;
  }

  /** Does not insist on the `connectResponse`, which the first sequenced datagram can overtake. */
  private start({ from, to, payload }: Datagram, old?: Flow<DecodedConnection>): Flow<DecodedConnection> | undefined {
    if (payload.length < 4 || (payload.readInt32LE(0) & 0x7fffffff) > MAX_FIRST_SEQUENCE) return undefined;
    const handshake = this.handshakes.get(flowKey(from, to)) ?? this.handshakes.get(flowKey(to, from));
    if (!handshake || handshake.stage === 'opened') return undefined;
    handshake.stage = 'opened';

    const { client, server, userinfo } = handshake;
    const direction = flowKey(from, to) === flowKey(client, server) ? 'to-server' : 'to-client';
    const [challenge, qport] = [atoi(infoGet(userinfo, 'challenge')), atoi(infoGet(userinfo, 'qport'))];
    const keys = { framing: detectFraming(payload, direction, challenge), challenge, qport };
    const connection = this.open({ client, server, userinfo, keys }, old?.entry.connection);
    const entry = { connection, seenAtSweep: this.sweeps, superseded: false };
    this.byQport.set({ address: client.address, port: qport & 0xffff }, server, entry);
    this.route(client, server, entry);
    return this.flows.get(from, to);
  }

  private followPortChange({ from, to, payload }: Datagram): Flow<DecodedConnection> | undefined {
    if (payload.length < 6) return undefined;
    const entry = this.byQport.get({ address: from.address, port: payload.readUInt16LE(4) }, to);
    if (!entry) return undefined;
    this.route(from, to, entry);
    return this.flows.get(from, to);
  }

  private route(client: Endpoint, server: Endpoint, entry: Entry<DecodedConnection>): void {
    this.flows.set(client, server, { entry, direction: 'to-server' });
    this.flows.set(server, client, { entry, direction: 'to-client' });
  }

  /** Idle means silent from one sweep to the next, so that a jump of the capture's clock ends no connection. */
  private forgetIdle(timeMs: number): void {
    const isIdle = ({ seenAtSweep }: Entry<DecodedConnection>): boolean => seenAtSweep < this.sweeps;
    this.byQport.deleteWhere(isIdle);
    this.flows.deleteWhere(({ entry }) => {
      if (isIdle(entry)) this.expire?.(entry.connection);
      return isIdle(entry);
    });
    this.sweeps++;
    this.sweptMs = timeMs;
  }
}
