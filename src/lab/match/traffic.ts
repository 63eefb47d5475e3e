import { type Observation, type ObservedConnection, Observer, readDatagrams } from '../../capture';
import { type Recording, Recordings, type Window } from '../../lag';
import { RuleChecker } from '../../rules';
import type { Capture, Client, Server } from '../engines';
import type { RealPlayer } from './match';

type Message = Exclude<Observation, { kind: 'connectionless' }>;

/** The real clients' packets, from a capture. Times are `performance.now()`, like those of scripted players. */
export class Traffic {
  private readonly recordings = new Recordings();
  private readonly messages: Message[] = [];

  /** Ends the capture. Call it last: decoding holds up the scripted players. */
  static async of(capture: Capture): Promise<Traffic> {
    const [traffic, observer] = [new Traffic(), new Observer()];
    for await (const datagram of readDatagrams(await capture.finish())) {
      const seen = observer.see({ ...datagram, timeMs: datagram.timeMs - performance.timeOrigin });
      traffic.recordings.see(seen);
      if (seen && seen.kind !== 'connectionless') traffic.messages.push(seen);
    }
    return traffic;
  }

  atClient(client: Client): Recording {
    return this.recordings.filter((connection) => connection.client.port === client.port)[0];
  }

  atServer(server: Server, client: Client): Recording {
    return this.recordings.filter((each) => each.server.port === server.port && each.clientNum === client.slot)[0];
  }

  /** Holds both legs of the player's sidecar against the rules. */
  brokenRules({ client, sidecar, route }: RealPlayer): string[] {
    const broken: string[] = [];
    const rules = new RuleChecker(({ rule, detail }) => broken.push(`${rule}: ${detail}`));
    const isGameLeg = ({ server }: ObservedConnection): boolean => server.port === sidecar!.port;
    // A capture shows a message before the sidecar has read it. What follows a gamestate waits until that has passed.
    let unread: Extract<Message, { kind: 'server' }>[] | undefined;
    let snapshots = 0;
    const fromServer = (seen: Extract<Message, { kind: 'server' }>): void => {
      if (unread) return void unread.push(seen);
      rules.fromServer(seen.message);
      if (seen.message.gamestate) unread = [];
    };

    for (const seen of this.messages) {
      if (isGameLeg(seen.connection)) {
        if (seen.kind === 'client') rules.fromGame(seen.message);
        else {
          rules.toGame(seen.message);
          if (seen.message.snapshot) snapshots++;
          if (!seen.message.gamestate) continue;
          const waiting = unread ?? [];
          unread = undefined;
          waiting.forEach(fromServer);
        }
      } else if (seen.connection.server.port === route.port) {
        if (seen.kind === 'client') rules.toServer(seen.message);
        else fromServer(seen);
      }
    }
    return snapshots > 0 ? broken : [`the capture holds no snapshot for ${client.name}`];
  }
}

export async function timed(steps: () => Promise<unknown>): Promise<Window> {
  const fromMs = performance.now();
  await steps();
  return { fromMs, toMs: performance.now() };
}
