import type { Visibility } from '../bsp';
import type { Vec3 } from '../common';
import type { StudiedFrame, Study } from '../mesh';
import type { Counters } from '../sidecar';
import type { EventLoop } from './event-loop';

export const FILTER_NAMES = ['frontier', 'pvs', 'broadcast'] as const;

/** A player as their own screen last had them. */
export interface Placed {
  readonly clientNum: number;
  readonly origin: Vec3;
  readonly velocity: Vec3;
  readonly viewAngles: Vec3;
  readonly cell: number;
}

export interface FilterQuestion {
  readonly sender: Placed;
  readonly receiver: Placed;
  readonly visibility: Visibility;
  readonly timeMs: number;
}

export type Filter = (typeof FILTER_NAMES)[number] | ((question: FilterQuestion) => boolean);

/** What one sidecar sent to its peers, and what it kept from them. */
export interface MeshCounts {
  readonly meshPacketsSent: number;
  /** Of UDP payload. */
  readonly meshBytesSent: number;
  readonly meshPacketsSaved: number;
  /** Its frames, times the linked peers whose cell saw its own. */
  readonly framesInSight: number;
  /** Those of them in which that peer was refused the pose. */
  readonly framesLeftOut: number;
}

const inSight = ({ sender, receiver, visibility }: FilterQuestion): boolean =>
  visibility.sees(sender.cell, receiver.cell);

/** Frontiers are no function of two positions: the sidecars agree on them, with packets of their own. */
const BY_NAME = { frontier: undefined, pvs: inSight, broadcast: () => true };

/** Puts one filter into all the sidecars of a match. It knows where everybody is, which no sidecar does. */
export class InterestStudy {
  readonly filter: Exclude<Filter, string> | undefined;
  /** By slot. */
  readonly players = new Map<number, Placed>();
  private failure: { readonly error: unknown } | undefined;

  constructor(
    filter: Filter = 'frontier',
    private readonly loop: Pick<EventLoop, 'now'>,
  ) {
    this.filter = typeof filter === 'string' ? BY_NAME[filter] : filter;
  }

  /** A sidecar would take a filter's exception for a fault of its own, and play on. So it waits here. */
  throwIfFailed(): void {
    if (this.failure) throw this.failure.error;
  }

  ask(question: Omit<FilterQuestion, 'timeMs'>): boolean {
    try {
      return !this.failure && this.filter!({ ...question, timeMs: this.loop.now });
    } catch (error) {
      this.failure = { error };
      return false;
    }
  }
}

/** One sidecar's part in a study. */
export class SidecarStudy implements Study {
  readonly filters: boolean;
  private frame!: Pick<FilterQuestion, 'sender' | 'visibility'>;
  private framesInSight = 0;
  private framesLeftOut = 0;
  private filteredOut = 0;

  constructor(private readonly study: InterestStudy) {
    this.filters = study.filter !== undefined;
  }

  counts({ meshPacketsSent, meshPacketsSaved, bytes }: Counters): MeshCounts {
    const { framesInSight, framesLeftOut, filteredOut } = this;
    return {
      meshPacketsSent,
      meshBytesSent: bytes.toPeers,
      meshPacketsSaved: meshPacketsSaved + filteredOut,
      framesInSight,
      framesLeftOut,
    };
  }

  noteFrame({ slot: clientNum, pose, cell, visibility }: StudiedFrame): void {
    const { origin, velocity, pitch, yaw } = pose;
    // Copies, as a filter may write to what it is given.
    const sender: Placed = {
      clientNum,
      origin: [...origin],
      velocity: [...velocity],
      viewAngles: [pitch, yaw, 0],
      cell,
    };
    this.study.players.set(clientNum, sender);
    this.frame = { sender, visibility };
  }

  sendsTo(slot: number, allowed: boolean): boolean {
    const { sender, visibility } = this.frame;
    const receiver = this.study.players.get(slot);
    if (!receiver) return this.filters || allowed;
    const isSeen = visibility.sees(sender.cell, receiver.cell);
    const sends = this.filters ? this.study.ask({ sender, receiver, visibility }) : allowed;
    if (isSeen) this.framesInSight++;
    if (isSeen && !sends) this.framesLeftOut++;
    if (this.filters && !sends) this.filteredOut++;
    return sends;
  }
}
