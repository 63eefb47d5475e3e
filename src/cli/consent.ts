import { unwatchFile, watchFile } from 'node:fs';
import { createInterface, type Interface } from 'node:readline';
import { type Endpoint, sameEndpoint } from '../common';
import { scopeOf } from '../mesh';
import type { SettingsFile } from '../settings';
import type { Consent } from '../sidecar';
import type { Log } from './log';

const QUESTION =
  'To mesh on a public server, q3mesh shows your IP address to everyone there. The plain game shows it only to the ' +
  'server. Until you say yes, you play there as without q3mesh. Your answer is remembered. After "q3mesh settings ' +
  'private yes" and a restart, it shows none, and meshes on servers that have a relay.';
const WATCH_MS = 1000;

/** Whether a token may show the player's address to strangers: asks once, in the terminal and on the page. */
export class ConsentKeeper {
  private answer: boolean | undefined;
  private keyboard: Interface | undefined;

  constructor(
    private readonly file: SettingsFile,
    /** `server` was named on the command line. `hidden`: the token shows strangers no address anyway. */
    private readonly given: { readonly server: Endpoint | undefined; readonly hidden: boolean },
    private readonly log: Log,
    private readonly changed: () => void,
  ) {
    this.answer = file.read().showAddress;
    watchFile(file.path, { interval: WATCH_MS, persistent: false }, this.followFile);
  }

  /** While it is being asked. */
  get question(): string | null {
    return this.keyboard ? QUESTION : null;
  }

  get refused(): boolean {
    return this.answer === false && !this.given.hidden;
  }

  /** `named` is the server that was chosen, and `current` where it answers from. */
  of(named: Endpoint, current: Endpoint): Consent {
    const { server, hidden } = this.given;
    if (hidden || sameEndpoint(named, server) || scopeOf(current.address) !== 'public') return 'given';
    return this.answer === undefined ? 'awaited' : this.answer ? 'given' : 'refused';
  }

  /** Unless there is an answer, or no need for one. */
  ask(): void {
    if (this.answer !== undefined || this.given.hidden) return;
    this.log('warn', `${QUESTION} May it show your address? Type yes or no here, and Enter.`, { code: 'consent' });
    // Not as a terminal of its own, which would take over Ctrl-C and the live line.
    this.keyboard ??= createInterface({ input: process.stdin, terminal: false })
      .on('line', (line) => this.read(line.trim()))
      // A job in the background cannot read. There is still the page, and `q3mesh settings`.
      .on('error', () => {});
  }

  setAnswer(yes: boolean): void {
    this.adopt(yes);
    try {
      this.file.update({ showAddress: yes });
    } catch (error) {
      this.log('warn', `${(error as Error).message} You will be asked again at the next start.`, { code: 'settings' });
    }
  }

  close(): void {
    unwatchFile(this.file.path, this.followFile);
    this.stopAsking();
  }

  /** `q3mesh settings show-address` holds at once. */
  private readonly followFile = (): void => {
    try {
      const { showAddress } = this.file.read();
      if (showAddress !== undefined && showAddress !== this.answer) this.adopt(showAddress);
    } catch (error) {
      this.log('warn', (error as Error).message, { code: 'settings' });
    }
  };

  private adopt(yes: boolean): void {
    this.answer = yes;
    this.stopAsking();
    const outcome = yes
      ? 'may show your address on public servers'
      : 'shows your address on no public server, unless you name one on the command line';
    this.log('info', `q3mesh ${outcome}. To change that: q3mesh settings show-address ${yes ? 'no' : 'yes'}`, {
      code: 'consent',
    });
    this.changed();
  }

  private stopAsking(): void {
    if (this.keyboard) process.stdin.unref?.();
    this.keyboard?.close();
    this.keyboard = undefined;
  }

  private read(word: string): void {
    if (!this.keyboard) return;
    if (/^(y|yes|n|no)$/i.test(word)) this.setAnswer(/^y/i.test(word));
    else this.log('warn', 'Type yes or no.', { code: 'consent' });
  }
}
