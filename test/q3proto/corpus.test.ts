import { readFileSync } from 'node:fs';
import { DemoSplitter } from '../../src/capture/demo';
import { infoGet, ServerPayloadDecoder, ServerPayloadEncoder, type ServerMessage } from '../../src/q3proto';
import { ENTITY_FIELDS, PLAYER_ARRAYS, PLAYER_FIELDS, USERCMD_FIELDS } from '../../src/q3proto/fields';
import { CODE_LENGTHS, CODES } from '../../src/q3proto/static-huffman';
import { describeWithShared, sharedPath } from '../support/shared';
import { corpusIndex } from './corpus-index';

describeWithShared('real demos', () => {
  test.each(corpusIndex('demos').filter(({ file }) => !file.endsWith('dm_90')))(
    '$file decodes as UberDemoTools does, and re-encodes to equal values',
    ({ path, expected }) => {
      const splitter = new DemoSplitter();
      const records = splitter.push(readFileSync(path));
      const [decoder, second, encoder] = [
        new ServerPayloadDecoder(),
        new ServerPayloadDecoder(),
        new ServerPayloadEncoder(),
      ];
      let sameBytes = 0;
      const messages = records.map(({ sequence, payload }): ServerMessage => {
        const message = decoder.decode(sequence, payload);
        const encoded = encoder.encode(sequence, message, sequence - decoder.deltaDistance);
        const again = second.decode(sequence, encoded);
        // Equal bytes after equal messages are equal values, and far quicker to compare. The last byte is arbitrary.
        if (encoded.subarray(0, -1).equals(payload.subarray(0, -1))) sameBytes++;
        else expect(again).toEqual(message);
        return message;
      });
      expect(sameBytes / records.length).toBeGreaterThan(0.95);

      const gamestates = messages.flatMap(({ gamestate }) => gamestate ?? []);
      const snapshots = messages.flatMap(({ snapshot }) => snapshot ?? []);
      // It counts the pieces of a long configstring as one command.
      const whole = messages.flatMap(({ commands }) => commands).filter(({ text }) => !/^bcs[01]/.test(text));
      const commands = new Set(whole.map(({ number }) => number));
      const last = snapshots[snapshots.length - 1];
      expect(expected).toMatchObject({
        map: gamestates.map(({ configstrings }) => infoGet(configstrings.get(0)!, 'mapname')).join(),
        client: `${gamestates[0].clientNum}`,
        messages: `${messages.length}`,
        gamestates: `${gamestates.length}`,
        snapshots: `${snapshots.length}`,
        commands: `${commands.size}`,
        maxMessageBytes: `${Math.max(...records.map(({ payload }) => payload.length))}`,
        firstTime: `${snapshots[0].serverTime}`,
        lastTime: `${last.serverTime}`,
        lastOrigin: last.ps.origin.map((unit) => unit.toFixed(3)).join(),
        end: splitter.partial ? 'eof' : 'marker',
      });
    },
  );
});

describeWithShared('the tables', () => {
  const reference = () => JSON.parse(readFileSync(sharedPath('spec/wire-tables.json'), 'utf8'));
  const rows = (fields: { name: string; type: string; bits: number }[]) =>
    fields.map(({ name, type, bits }) => [name.replace(/\[(\d)]/, '.$1'), { float: 0, int: -bits, uint: bits }[type]]);

  test('list every field in wire order, with its width', () => {
    const { entityFields, playerFields, playerArrays, usercmdFields } = reference();
    expect(ENTITY_FIELDS.map(({ path, width }) => [path, width])).toEqual(rows(entityFields));
    expect(PLAYER_FIELDS.map(({ path, width }) => [path, width])).toEqual(rows(playerFields));
    expect(PLAYER_ARRAYS.map(({ name, width }) => [name, width])).toEqual(rows(playerArrays));
    expect(USERCMD_FIELDS.map(({ path, width }) => [path, width])).toEqual(rows(usercmdFields));
  });

  test('hold every Huffman code', () => {
    const inStreamOrder = (code: number, length: number) =>
      [...code.toString(2).padStart(length, '0')].reverse().join('');
    const codes = [...CODE_LENGTHS].map((length, byte) => [length, inStreamOrder(CODES[byte], length)]);
    expect(codes).toEqual(reference().huffman.codes);
  });
});
