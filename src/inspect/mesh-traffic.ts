import { type Datagram, flowKey } from '../capture';
import { BoundedMap, formatEndpoint, sum } from '../common';
import { mayBeMeshPacket, slotsInHello } from '../mesh';

/** Without a hello, this many datagrams each way that all look like the mesh's make a link. */
const CONVINCING_PACKETS = 3;
const MAX_DOUBTFUL_LINKS = 1024;

/** One direction between two sockets. */
export interface MeshFlow {
  readonly from: string;
  readonly to: string;
  /** As the link's hello names them. */
  fromSlot: number | null;
  toSlot: number | null;
  packets: number;
  /** Of UDP payload. */
  bytes: number;
}

export interface MeshSummary {
  readonly packets: number;
  readonly bytes: number;
  readonly flows: readonly MeshFlow[];
}

type Link = readonly [MeshFlow, MeshFlow];

/** Picks the mesh's packets out of those that are not Quake's. They are encrypted, so it can only count them. */
export class MeshTraffic {
  private readonly links = new Map<string, Link>();
  private readonly doubtful = new BoundedMap<string, Link>(MAX_DOUBTFUL_LINKS);

  get summary(): MeshSummary {
    const flows = [...this.links.values()].flat().filter(({ packets }) => packets > 0);
    return { packets: sum(flows.map(({ packets }) => packets)), bytes: sum(flows.map(({ bytes }) => bytes)), flows };
  }

  see({ from, to, payload }: Datagram): void {
    const fits = mayBeMeshPacket(payload);
    if (!fits && this.doubtful.size === 0) return;
    const ascends = from.port === to.port ? from.address < to.address : from.port < to.port;
    const [low, high] = ascends ? [from, to] : [to, from];
    const key = flowKey(low, high);
    if (!fits) return void this.doubtful.delete(key);

    const link = this.links.get(key) ?? this.doubtful.get(key) ?? linkOf(formatEndpoint(low), formatEndpoint(high));
    const [flow, back] = ascends ? link : [link[1], link[0]];
    flow.packets++;
    flow.bytes += payload.length;
    const slots = slotsInHello(payload);
    if (slots) [flow.fromSlot, flow.toSlot] = [back.toSlot, back.fromSlot] = slots;
    if (this.links.has(key)) return;
    this.doubtful.delete(key);
    const isSure = slots !== undefined || link.every(({ packets }) => packets >= CONVINCING_PACKETS);
    (isSure ? this.links : this.doubtful).set(key, link);
  }
}

function linkOf(a: string, b: string): Link {
  const unused = { fromSlot: null, toSlot: null, packets: 0, bytes: 0 };
  return [
    { from: a, to: b, ...unused },
    { from: b, to: a, ...unused },
  ];
}
