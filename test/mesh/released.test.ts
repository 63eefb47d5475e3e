// What the first release wrote for token q1 and link version 1. Sidecars that are out there still do.

import { GOODBYE, readFrames, writeEcho, writeNote, writePose } from '../../src/mesh/frames';
import { prologue, writeData, writeHello } from '../../src/mesh/packets';
import { Room } from '../../src/mesh/room';
import { readToken, writeToken } from '../../src/mesh/token';

const fingerprint = Buffer.from('0102030405060708090a0b0c00000000', 'hex');
const addresses = [
  { address: '203.0.113.9', port: 27962 },
  { address: '192.168.1.2', port: 1 },
  { address: '2001:db8::7', port: 65535 },
];
let room;
beforeAll(async () => void (room = await Room.fromSecret('sésame')));

test.each([
  ['outside', () => undefined, 'q1cBAgMEBQYHCAkKCwwAAAAAywBxCW06wKgBAgABIAENuAAAAAAAAAAAAAAAB___'],
  ['in', () => room, 'q18BAgMEBQYHCAkKCwzkPPapO35b2EcUEV08fCM_nFpRnfAfUTe6AHLj-iXtkXFV'],
])('a token %s a room', (_, roomOf, released) => {
  expect(writeToken({ fingerprint, addresses }, roomOf())).toBe(released);
  expect(readToken(released, roomOf())).toEqual({ fingerprint, addresses });
});

test('a private token is one without addresses, which every release reads', () => {
  expect(writeToken({ fingerprint, addresses: [] })).toBe('q1ABAgMEBQYHCAkKCwwAAAAA');
});

test('packets', () => {
  const [caller, called] = [
    { slot: 1, fingerprint },
    { slot: 63, fingerprint: Buffer.alloc(16, 9) },
  ];
  expect(prologue(caller, called).toString('base64')).toBe('cTNtZXNoAQE/AQIDBAUGBwgJCgsMAAAAAAkJCQkJCQkJCQkJCQkJCQk=');
  expect(writeHello(7, caller, called, Buffer.alloc(66, 5), room).toString('base64')).toBe(
    `AQEHAAAAAT8BAgMEBQYHCAkKCwwAAAAA${'BQUF'.repeat(22)}96TPQC+UZfooXpyuqs2V5Q==`,
  );
  expect(writeData(7, 8, Buffer.alloc(2, 1)).toString('base64')).toBe('AQQHAAAACAAAAAEB');
});

test('frames', () => {
  const echo = { id: 1, repeats: 2, heldMs: 3.5, wantsAnswer: true, mapId: Buffer.alloc(8, 7) };
  const note = { round: 3, cell: 4, peerCell: 0, wantsAnswer: 1 };
  const pose = {
    ...{ commandTime: 100050, origin: [1.5, -2, 3000], velocity: [320, -1, 0], pitch: -45, yaw: 90 },
    ...{ movementDir: 5, teleportBit: true, mover: 70, basis: { serverTime: 100000, commandTime: 99900 } },
  };
  const released = Buffer.from(
    'ARMBAAAAAgAAADgAAQcHBwcHBwcHBCPShgEAAADAPwAAAMAAgDtFQAH//wAAAOAAQA1GAKCGAQCWAAMHAwAEAAAAAQIA',
    'base64',
  );
  expect(Buffer.concat([writeEcho(echo), writePose(pose), writeNote(note), GOODBYE])).toEqual(released);
  expect(readFrames(released)).toMatchObject({ echo, pose, note });
});
