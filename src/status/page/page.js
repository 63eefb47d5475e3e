import { makeChart } from './chart.js';
import { act, byId, element, fill } from './dom.js';
import { loadServersOnce } from './servers.js';

const POLL_MS = 1000;
const PATIENCE_MS = 5000;
const DELAY_S = 30;
const UNKNOWN = '–';

const drawLag = makeChart(byId('lag-chart'), { colours: ['--server', '--mesh'], unit: ' ms', band: true });
const drawPackets = makeChart(byId('packet-chart'), { colours: ['--saved', '--mesh'], unit: '/s' });

const nameOf = ({ runs }) =>
  element('span', 'name', ...runs.map(({ text, colour }) => element('span', `colour-${colour}`, text)));
const figure = (value) => value?.toLocaleString('en') ?? UNKNOWN;
const kilobits = (bytes) => (bytes === undefined ? UNKNOWN : (bytes / 125).toFixed(1));

function showState(text, kind = '') {
  fill('state', text);
  byId('state').className = `state ${kind}`;
  document.querySelector('main').classList.toggle('stale', kind === 'alarm');
}

const asSentence = (clause) => `${clause.replace(/^(?!q3mesh)./, (first) => first.toUpperCase()).replace(/\.$/, '')}.`;

function showServer({ connected, server, state }) {
  fill('server', server.name ? nameOf(server.name) : 'q3mesh');
  fill('where', [server.map, server.address].filter(Boolean).join(' · '));
  if (state.gain) showState('Meshed', 'mesh');
  else if (state.cause === 'no-game') showState('Waiting for the game');
  else if (state.gain === null) showState('No gain yet');
  else showState(connected ? 'No gain' : 'Not connected', 'server');
  byId('cause').hidden = state.gain === true;
  // A peer's name may come first, and keeps its spelling.
  fill('reason', state.reason?.includes(': ') ? state.reason : asSentence(state.reason ?? ''));
  fill('advice', state.advice ?? '');
}

function showQuestion({ question }) {
  byId('question').hidden = question === null;
  fill('question-text', question ?? '');
}

for (const [id, yes] of Object.entries({ yes: true, no: false })) {
  byId(id).onclick = () => act('show-address', { yes }).catch((error) => fill('question-trouble', error.message));
}

function showLag({ lag, server, history }) {
  fill('gain', figure(lag?.gainMs));
  fill('mesh-lag', figure(lag?.meshMs));
  fill('server-lag', figure(lag?.serverMs));
  fill('ping', figure(server.pingMs));
  document.querySelector('#lag .figures').hidden = lag === null;
  byId('lag').hidden = history.serverLagMs.every((sample) => sample === null);
  drawLag([history.serverLagMs, history.meshLagMs]);
}

/** A cause of the whole match stands above, and only there. */
function peerRow({ name, state, route, roundTripMs }, match) {
  const shown = state.gain
    ? [element('p', 'state mesh', `about ${state.gainMs} ms sooner`)]
    : [
        element(
          'p',
          `state ${state.gain === false ? 'server' : ''}`,
          state.gain === false ? 'no gain' : 'not known yet',
        ),
      ];
  if (route) shown.push(element('p', 'reason', route === 'relay' ? 'Through the server’s relay' : 'Direct'));
  if (state.reason && state.reason !== match.reason) {
    shown.push(element('p', 'reason', `${asSentence(state.reason)} ${state.advice ?? ''}`));
  }
  const roundTrip = roundTripMs === null ? UNKNOWN : `${roundTripMs} ms`;
  return element(
    'tr',
    '',
    element('td', '', nameOf(name)),
    element('td', '', ...shown),
    element('td', 'number', roundTrip),
  );
}

function showPeers({ peers, formerPeers, others, state }) {
  const rows = [...peers, ...formerPeers];
  const plain = others.filter(({ text }) => !formerPeers.some(({ name }) => name.text === text));
  byId('peer-table').hidden = rows.length === 0;
  fill('peers', ...rows.map((peer) => peerRow(peer, state)));
  fill(
    'meshed-count',
    peers.length > 0 ? `${peers.filter(({ meshed }) => meshed).length} of ${peers.length} meshed` : '',
  );
  fill('no-peers', rows.length > 0 ? '' : 'None.');
  fill('others', ...plain.flatMap((name, i) => [i === 0 ? 'Without q3mesh: ' : ', ', nameOf(name)]));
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
  if (status) for (const show of [showServer, showQuestion, showLag, showPeers, showTraffic]) show(status);
  // Whoever has started q3mesh without a server is looking for one.
  if (status?.server.address === '') loadServersOnce();
  // A page that cannot be seen gets no frames, and so asks for nothing.
  setTimeout(() => requestAnimationFrame(poll), POLL_MS);
}

poll();
