import { Writable } from 'node:stream';

const USUAL_COLUMNS = 80;
/** The terminal echoes Ctrl-C at the end of the live line. */
const ECHO = '^C';

/** Log lines that are written to this scroll by above one live line. It needs no escape sequences. */
export class Terminal extends Writable {
  private line = '';
  private live = true;

  constructor(
    private readonly screen: Writable,
    private readonly size: { readonly columns?: number },
  ) {
    super();
  }

  /** Undefined if standard error is not a terminal. */
  static onStandardError(screen: Writable): Terminal | undefined {
    const { stderr, env } = process;
    if (!stderr.isTTY || env.TERM === 'dumb') return undefined;
    return new Terminal(screen, stderr);
  }

  /** The most that the live line may hold: one that wraps cannot be erased. */
  get width(): number {
    return Math.max(0, (this.size.columns || USUAL_COLUMNS) - ECHO.length - 1);
  }

  show(line: string): void {
    // Nothing piles up for a paused terminal.
    if (this.live && line !== this.line && this.screen.writableLength === 0) this.draw('', line);
  }

  /** Log lines may still follow. */
  endLiveLine(): void {
    this.live = false;
    this.draw('', '');
  }

  override _write(logLines: Buffer, _encoding: string, done: () => void): void {
    this.draw(logLines.toString(), this.line);
    done();
  }

  private draw(above: string, line: string): void {
    const erase = this.line === '' ? '' : `\r${' '.repeat(Math.min(this.line.length, this.width) + ECHO.length)}\r`;
    this.line = line;
    this.screen.write(erase + above + line);
  }
}
