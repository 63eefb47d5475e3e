import { act, byId, element, fill } from './dom.js';

const MAX_ROWS = 100;

let list;
let asked = false;

function row({ address, name, map, mod, players, maxPlayers, pingMs, password, gain, gainMs, reason }) {
  const join = element('button', '', 'Join');
  join.ariaLabel = `Join ${name || address}`;
  join.onclick = () => tell(`Joining ${name || address}…`, async () => (await act('join', { address })).message);
  const facts = [map, mod, address, password && 'password'].filter(Boolean).join(' · ');
  const outlook = gain
    ? element('p', 'state mesh', `about ${gainMs} ms sooner`)
    : element('p', `state reason ${gain === false ? 'server' : ''}`, reason);
  return element(
    'tr',
    '',
    element('td', '', element('span', 'name', name || address), element('p', 'reason', facts), outlook),
    element('td', 'number', `${players}/${maxPlayers}`),
    element('td', 'number', `${pingMs} ms`),
    element('td', 'number', join),
  );
}

function show() {
  if (!list) return;
  const words = byId('search').value.toLowerCase().split(/\s+/);
  const found = list.servers.filter(({ name, map, game, mod, address }) =>
    words.every((word) => `${name} ${map} ${game} ${mod} ${address}`.toLowerCase().includes(word)),
  );
  const shown = found.slice(0, MAX_ROWS);
  byId('server-table').hidden = shown.length === 0;
  byId('server-rows').replaceChildren(...shown.map(row));
  fill('server-count', `${shown.length} of ${list.servers.length}`);
}

async function tell(meanwhile, work) {
  fill('servers-note', meanwhile);
  fill('servers-note', await work().catch((error) => error.message));
}

function load() {
  asked = true;
  return tell('Asking the masters…', async () => {
    list = await act('servers');
    show();
    const silent = list.silent > 0 ? [`${list.silent} more are listed, and do not answer.`] : [];
    return [...list.masters.flatMap(({ trouble }) => trouble ?? []), ...silent].join(' ');
  });
}

export function loadServersOnce() {
  if (!asked) load();
}

byId('refresh').onclick = load;
byId('search').oninput = () => (loadServersOnce(), show());
