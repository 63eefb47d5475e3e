import type { Download } from '../../q3proto';

const BLOCK_BYTES = 1024;
const WINDOW = 48;
const RESEND_MS = 1000;

/** One file on its way to a client. An empty block ends it. */
export class Transfer {
  private readonly blocks: number;
  private acknowledged = 0;
  private next = 0;
  private sentAt = 0;

  /** `file` is undefined if the server has none of that name. */
  constructor(private readonly file: Buffer | undefined) {
    this.blocks = Math.ceil((file?.length ?? 0) / BLOCK_BYTES) + 1;
  }

  get done(): boolean {
    return this.acknowledged === this.blocks;
  }

  /** False if the block is not the one that was due. */
  acknowledge(block: number): boolean {
    if (block !== this.acknowledged) return false;
    this.next = Math.max(this.next, ++this.acknowledged);
    return true;
  }

  /** The block to send now, if any. */
  take(now: number): Download | undefined {
    const { file } = this;
    if (this.next >= Math.min(this.blocks, this.acknowledged + WINDOW)) {
      if (now - this.sentAt <= RESEND_MS) return undefined;
      this.next = this.acknowledged;
    }
    this.sentAt = now;
    const block = this.next++;
    if (!file) return { block: 0, error: 'File not found on server for autodownloading.' };
    const data = file.subarray(block * BLOCK_BYTES, (block + 1) * BLOCK_BYTES);
    return block === 0 ? { block, fileSize: file.length, data } : { block, data };
  }
}
