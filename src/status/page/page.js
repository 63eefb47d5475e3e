import { makeChart } from './chart.js';

const POLL_MS = 1000;
const PATIENCE_MS = 5000;
const DELAY_S = 30;
const UNKNOWN = '–';

const byId = (id) => document.getElementById(id);
const drawLag = makeChart(byId('lag-chart'), { colours: ['--server', '--mesh'], unit: ' ms', band: true });
const drawPackets = makeChart(byId('packet-chart'), { colours: ['--saved', '--mesh'], unit: '/s' });

/** Strings become text nodes, here and in `fill`, so a name cannot bring markup. */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** What has not changed is left alone, or no text could be selected. */
function fill(id, ...children) {
  const fresh = byId(id).cloneNode();
  fresh.append(...children);
  if (!fresh.isEqualNode(byId(id))) byId(id).replaceChildren(...fresh.childNodes);
}

const nameOf = ({ runs }) =>
  element('span', 'name', ...runs.map(({ text, colour }) => element('span', `colour-${colour}`, text)));
const figure = (value) => value?.toLocaleString('en') ?? UNKNOWN;
const kilobits = (bytes) => (bytes === undefined ? UNKNOWN : (bytes / 125).toFixed(1));

function showState(text, kind = '') {
  fill('state', text);
  byId('state').className = `state ${kind}`;
  document.querySelector('main').classList.toggle('stale', kind === 'alarm');
}

function showServer({ connected, server, peers }) {
  fill('server', server.name ? nameOf(server.name) : 'q3mesh');
  fill('where', [server.map, server.address].filter(Boolean).join(' · '));
  if (!connected) showState('Waiting for the game');
  else if (peers.some(({ meshed }) => meshed)) showState('Meshed', 'mesh');
  else showState('Through the server', 'server');
}

function showLag({ lag, server, history }) {
  fill('gain', figure(lag?.gainMs));
  fill('mesh-lag', figure(lag?.meshMs));
  fill('server-lag', figure(lag?.serverMs));
  fill('ping', figure(server.pingMs));
  byId('no-gain').hidden = lag?.gainMs !== 0;
  drawLag([history.serverLagMs, history.meshLagMs]);
}

function peerRow({ name, meshed, reason, roundTripMs }) {
  const shown = meshed
    ? [element('p', 'state mesh', 'meshed')]
    : [element('p', 'state server', 'through the server'), element('p', 'reason', reason)];
  const roundTrip = roundTripMs === null ? UNKNOWN : `${roundTripMs} ms`;
  return element(
    'tr',
    '',
    element('td', '', nameOf(name)),
    element('td', '', ...shown),
    element('td', 'number', roundTrip),
  );
}

function whyNoPeers({ connected, noMesh }) {
  if (!connected) return 'Type the /connect line that q3mesh printed into the game’s console.';
  return noMesh ? `No mesh: ${noMesh}.` : 'No other player here has joined the mesh.';
}

function showPeers(status) {
  const { peers, others } = status;
  const any = peers.length > 0;
  byId('peer-table').hidden = !any;
  fill('peers', ...peers.map(peerRow));
  fill('meshed-count', any ? `${peers.filter(({ meshed }) => meshed).length} of ${peers.length} meshed` : '');
  fill('no-peers', any ? '' : whyNoPeers(status));
  fill('others', ...others.flatMap((name, i) => [i === 0 ? 'Outside the mesh: ' : ', ', nameOf(name)]));
}

function showTraffic({ delayed, history }) {
  const { meshPacketsSent: sent, meshPacketsSaved: saved } = delayed?.totals ?? {};
  fill('sent', figure(sent));
  fill('saved', figure(saved));
  fill('saved-share', saved > 0 ? `${Math.round((100 * saved) / (sent + saved))}%` : '');
  fill('to-server', kilobits(delayed?.perSecond.bytesToServer));
  fill('from-server', kilobits(delayed?.perSecond.bytesFromServer));
  fill('to-peers', kilobits(delayed?.perSecond.bytesToPeers));
  fill('from-peers', kilobits(delayed?.perSecond.bytesFromPeers));
  drawPackets([history.meshPacketsSavedPerSecond, history.meshPacketsSentPerSecond], DELAY_S);
}

async function poll() {
  const status = await fetch('status.json', { signal: AbortSignal.timeout(PATIENCE_MS) })
    .then((response) => response.json())
    .catch(() => showState('q3mesh does not answer', 'alarm'));
  if (status) for (const show of [showServer, showLag, showPeers, showTraffic]) show(status);
  // A page that cannot be seen gets no frames, and so asks for nothing.
  setTimeout(() => requestAnimationFrame(poll), POLL_MS);
}

poll();
