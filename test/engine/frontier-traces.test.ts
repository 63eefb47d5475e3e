import { homedir } from 'node:os';
import { defaultRoots, loadMap } from '../../src/bsp';
import { MessageCounter, readTrace } from '../../src/survey';
import { describeWithShared, sharedPath } from '../support/shared';

describeWithShared("recorded movement on the game's maps", () => {
  test.each(['aggressor', 'ctf_inyard', 'oa_dm1', 'oa_dm3', 'oa_dm6'])(
    '%s: frontiers miss nothing, and cost at most 1.06 times the ideal',
    async (name) => {
      const request = { name, game: '', paks: [], referencedPaks: [], referencedPakNames: [] };
      const { map } = await loadMap(request, defaultRoots(process.platform, process.env, homedir()));
      const counter = new MessageCounter(map.visibility);
      await readTrace(sharedPath('traces', `${name}.txt.gz`), (sample) => counter.add(sample));
      const { messages, missed, solidShare } = counter.counts;

      expect(solidShare).toBeLessThan(0.01);
      expect(missed).toBe(0);
      expect(messages.ideal).toBeLessThan(messages.broadcast);
      expect(messages.frontier / messages.ideal).toBeLessThanOrEqual(1.06);
    },
  );
});
