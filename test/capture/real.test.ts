import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Observer, readDatagrams, type Datagram } from '../../src/capture';
import { Redactor } from '../../src/capture/redactor';

const FOLDER = join(__dirname, '../../captures');

function messagesOf(datagrams: readonly Datagram[]) {
  const observer = new Observer();
  const seen = datagrams.flatMap((datagram) => observer.see(datagram) ?? []);
  expect(observer.warnings).toEqual([]);
  return seen.flatMap((one) => (one.kind === 'connectionless' ? [] : [one]));
}

test.each(readdirSync(FOLDER).filter((name) => /^(map-change|download|arena-baseq3)\./.test(name)))(
  "the real engines' traffic in %s decodes, and a recording of it gives the same messages",
  async (name) => {
    const datagrams: Datagram[] = [];
    for await (const datagram of readDatagrams(join(FOLDER, name))) datagrams.push(datagram);
    const messages = messagesOf(datagrams);
    expect(messages.length).toBeGreaterThan(100);
    for (const { traffic } of new Set(messages.map(({ connection }) => connection))) {
      expect([traffic.toClient.unreadable, traffic.toServer.unreadable]).toEqual([0, 0]);
    }
    // Under a wrong key a usercmd still decodes, but to noise.
    const usercmds = messages.flatMap((one) => (one.kind === 'client' ? one.message.usercmds : []));
    expect(usercmds.filter(({ weapon }) => weapon > 15)).toEqual([]);

    const redactor = new Redactor();
    const recorded = datagrams.flatMap((datagram) =>
      redactor.redact(datagram).map((payload) => ({ ...datagram, payload })),
    );
    const [before, after] = [messages, messagesOf(recorded)].map((list) =>
      list.map(({ message }) => JSON.stringify(message)),
    );
    expect(after).toEqual(before);
  },
);
