import { type HostAndPort, resolve } from '../host';
import { Udp } from '../host/udp';

/** Why the port cannot be opened, as a sentence, if it cannot. */
export async function portTrouble(at: HostAndPort, purpose: string): Promise<string | undefined> {
  try {
    (await new Udp(await resolve(at)).bind(purpose)).close();
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}
