import type { Download } from '../q3proto';
import { Drop } from './types';

/** The client's side of one file's download. */
export class FileDownload {
  /** The whole file, once its empty last block has come. */
  file: Buffer | undefined;
  private readonly blocks: Uint8Array[] = [];

  constructor(
    path: string,
    private readonly command: (text: string) => void,
  ) {
    command(`download ${path}`);
  }

  /** Blocks count only in order. The server repeats what is not acknowledged. */
  receive(download: Download): void {
    if ('error' in download) throw new Drop(`the download failed: ${download.error}`);
    if (this.file || download.block !== (this.blocks.length & 0xffff)) return;
    this.command(`nextdl ${this.blocks.length}`);
    this.blocks.push(download.data);
    if (download.data.length === 0) this.file = Buffer.concat(this.blocks);
  }
}
