import fc from 'fast-check';
import type { Endpoint } from '../../src/common';
import { StunClient } from '../../src/mesh';
import { stunAnswer } from '../support/stun';
import { seededBytes } from './network';

const SERVER = { address: '198.51.100.2', port: 3478 };
const US = { address: '203.0.113.9', port: 50_000 };

function asking(server = SERVER) {
  const requests: { data: Buffer; at: number }[] = [];
  const heard: (Endpoint | string)[] = [];
  let now = 0;
  const client = new StunClient(server, seededBytes(1), now);
  const poll = () => {
    for (let output = client.poll(); output; output = client.poll()) {
      if (output.kind === 'request') requests.push({ data: output.datagram, at: now });
      else heard.push(output.kind === 'mapped' ? output.address : output.failure);
    }
  };
  const runTo = (end: number) => {
    for (poll(); client.deadline <= end; poll()) client.tick((now = client.deadline));
    now = end;
  };
  const answer = (address = US, spoil = (it: Buffer) => it) => {
    poll();
    const taken = client.receive(spoil(stunAnswer(requests.at(-1)!.data, address)), server, now);
    poll();
    return taken;
  };
  runTo(0);
  return { client, requests, heard, runTo, answer };
}

test('reads an IPv4 and an IPv6 address', () => {
  const [four, six] = [asking(), asking({ address: '2001:db8::2', port: 3478 })];
  four.answer();
  six.answer({ address: '2001:db8:1::9', port: 7 });
  expect([four.heard, six.heard]).toEqual([[US], [{ address: '2001:db8:1::9', port: 7 }]]);
});

test('skips other attributes and their padding', () => {
  const { answer, heard } = asking();
  answer(US, (it) => {
    const longer = Buffer.concat([it.subarray(0, 20), Buffer.of(0x80, 0x22, 0, 1, 65, 0, 0, 0), it.subarray(20)]);
    return longer.fill(longer.length - 20, 3, 4);
  });
  expect(heard).toEqual([US]);
});

test('says once that the server is silent, goes on asking, and takes a late address', () => {
  const { requests, heard, runTo, answer } = asking();
  runTo(3499);
  expect(heard).toEqual([]);
  runTo(30_000);
  expect(requests.map(({ at }) => at)).toEqual([0, 500, 1500, 15_000, 15_500, 16_500, 30_000]);
  answer();
  runTo(100_000);
  expect(heard).toEqual(['silent', US]);
});

test.each<[string, Endpoint, ((answer: Buffer) => Buffer)?]>([
  ['another transaction', US, (it) => it.fill(0, 8, 20)],
  ['no cookie', US, (it) => it.fill(0, 4, 8)],
  ['an error', US, (it) => it.fill(0x11, 1, 2)],
  ['a wrong length', US, (it) => it.fill(16, 3, 4)],
  ['no address', US, (it) => it.fill(0x21, 21, 22)],
  ['an unknown family', US, (it) => it.fill(3, 25, 26)],
  ['a cut', US, (it) => it.subarray(0, 9)],
  ['port 0', { ...US, port: 0 }],
  ...['10.0.0.1', '127.0.0.1', '224.0.0.1', '0.0.0.0', '2001:db8::1'].map((address): [string, Endpoint] => [
    address,
    { address, port: 1 },
  ]),
])('an answer with %s is nonsense, and does not spoil the true one', (...[, address, spoil]) => {
  const [alone, followed] = [asking(), asking()];
  for (const { answer } of [alone, followed]) answer(address, spoil);
  followed.answer();
  for (const { runTo } of [alone, followed]) runTo(4000);
  expect([alone.heard, followed.heard]).toEqual([['nonsense'], [US]]);
});

test('takes no answer from elsewhere, and none twice', () => {
  const { client, requests, heard, answer } = asking();
  expect(client.receive(stunAnswer(requests[0].data, US), { ...SERVER, port: 1 }, 0)).toBe(false);
  expect(heard).toEqual([]);
  answer();
  answer({ ...US, port: 1 });
  expect(heard).toEqual([US]);
});

test('no attributes make it throw', () => {
  const piece = fc.oneof(
    fc.constantFrom([0, 0x20], [0, 8], [0, 1], [0, 0], [0, 20]),
    fc.array(fc.nat(255), { maxLength: 3 }),
  );
  const property = fc.property(fc.array(piece), (pieces) => {
    const body = Buffer.from(pieces.flat());
    expect(asking().answer(US, (it) => Buffer.concat([it.subarray(0, 20).fill(body.length, 3, 4), body]))).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('a peer that keeps going quiet causes few requests', () => {
  const { client, requests, runTo, answer } = asking();
  for (let now = 0; now < 600_000; now += 250) {
    runTo(now);
    client.recheck(now);
    answer();
  }
  expect(requests.length).toBeLessThanOrEqual(1 + 8 + 60);
});
