import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { readDatagrams, Recorder, redactCommand, type Datagram } from '../../src/capture';
import { writeConnectionless, type Framing } from '../../src/q3proto';
import { pcapOf, temporaryFiles } from './files';
import { CLIENT, ScriptedConnection, plainConnection } from './scripted-connection';

const fileOf = temporaryFiles();

async function record(datagrams: readonly Datagram[]): Promise<string[]> {
  const path = fileOf();
  const onError = jest.fn();
  const recorder = Recorder.create(path, onError);
  for (const datagram of datagrams) recorder.record(datagram);
  await recorder.close();
  expect(onError).not.toHaveBeenCalled();
  const recorded = [];
  for await (const datagram of readDatagrams(path)) recorded.push(datagram);
  return payloads(recorded);
}

const payloads = (datagrams: readonly Datagram[]) => datagrams.map(({ payload }) => payload.toString('latin1'));

function matchWith(framing: Framing, password: string): ScriptedConnection {
  return new ScriptedConnection({ framing, userinfo: `\\Password\\${password}\\name\\me` })
    .gamestate('arena')
    .loaded()
    .play(2)
    .clientCommand(`userinfo "\\name\\you\\cg_privatePass\\${password}"`)
    .serverCommand('print "renamed"')
    .gamestate('next')
    .play(2)
    .loaded()
    .clientCommand(`ref ${password}`)
    .play(2)
    .clientCommand('say my password is safe')
    .play(2);
}

describe.each(['legacy', 'checksum'] as const)('a recording in %s framing', (framing) => {
  test('is, byte for byte, the match of a client whose passwords are all "*"', async () => {
    expect(await record(matchWith(framing, 'hunter2').datagrams)).toEqual(payloads(matchWith(framing, '*').datagrams));
  });

  test("keeps the server's late and repeated messages, and the mesh's datagrams", async () => {
    const { datagrams } = plainConnection({ framing });
    const mesh = {
      timeMs: 1.8e12,
      from: { ...CLIENT, port: 1 },
      to: { ...CLIENT, port: 2 },
      payload: Buffer.from('sealed'),
    };
    const all = [...datagrams, datagrams.at(-3)!, mesh];
    expect(await record(all)).toEqual(payloads(all));
  });

  test('leaves out what it cannot read', async () => {
    const unreadable = [
      Buffer.from('\x50\0\0\0 hunter2'),
      writeConnectionless('connect hunter2'),
      writeConnectionless('login hunter2'),
    ];
    const { datagrams } = plainConnection({ framing }).toServer(unreadable);
    expect(await record(datagrams)).toEqual(payloads(datagrams.slice(0, -3)));
    const withoutConnect = datagrams.filter((_, i) => i !== 2);
    expect(await record(withoutConnect)).toEqual(payloads(withoutConnect.slice(0, 3)));
  });
});

test("a recording holds neither rcon's password nor its commands and answers", async () => {
  const { datagrams } = new ScriptedConnection()
    .toClient([writeConnectionless('print\nServer is full.\n')])
    .toServer([writeConnectionless('RCON hunter2 g_password\0')])
    .toClient([writeConnectionless('print\n"g_password" is:"hunter3"')]);
  expect((await record(datagrams)).slice(-3).map((text) => text.slice(4))).toEqual([
    'print\nServer is full.\n',
    'rcon *\n',
    'print\n*',
  ]);
});

test('redaction changes nothing but the password', () => {
  expect(redactCommand('userinfo "\\a\\$&\\password\\x y\\nopass\\"')).toBe(
    'userinfo "\\a\\$&\\password\\*\\nopass\\"',
  );
  expect(redactCommand('callvote g_password secret')).toBe('callvote g_password *');
  expect(redactCommand('team  red')).toBe('team  red');
});

describe('the recorder', () => {
  const { datagrams } = plainConnection();

  test('never overwrites, and names why it cannot start', () => {
    const path = fileOf(Buffer.from('precious'));
    expect(() => Recorder.create(path, () => {})).toThrow(`cannot record to ${path}: the file already exists`);
    expect(readFileSync(path, 'utf8')).toBe('precious');
    expect(() => Recorder.create(join(fileOf(), 'x'), () => {})).toThrow('no such file or folder');
  });

  test('has everything in the file without being closed', async () => {
    const path = fileOf();
    const recorder = Recorder.create(path, () => {});
    for (const datagram of datagrams) recorder.record(datagram);
    while (readFileSync(path).length < pcapOf(datagrams).length) await new Promise(setImmediate);
    expect(readFileSync(path)).toHaveLength(pcapOf(datagrams).length);
    await recorder.close();
  });

  test.each([
    ['the disk is full', (done: (error: Error) => void) => done(Object.assign(new Error('write'), { code: 'ENOSPC' }))],
    ['the disk is too slow', () => {}],
  ])('stops, and says once that %s', async (cause, write) => {
    const errors: string[] = [];
    const recorder = new Recorder(new Writable({ write: (_chunk, _encoding, done) => write(done) }), ({ message }) =>
      errors.push(message),
    );
    for (let i = 0; i < 200; i++) recorder.record({ ...datagrams[0], payload: Buffer.alloc(60_000) });
    await recorder.close();
    recorder.record(datagrams[0]);
    expect(errors).toEqual([`the recording has stopped: ${cause}`]);
  });
});
