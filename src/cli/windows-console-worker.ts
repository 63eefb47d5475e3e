// The thread that writes to Windows' console. It answers each text when that is written.

import { WriteStream } from 'node:tty';
import { parentPort, workerData } from 'node:worker_threads';

const port = parentPort!;
const screen = new WriteStream(workerData as number);

port.on('message', (text: string) => screen.write(text, () => port.postMessage(null)));
