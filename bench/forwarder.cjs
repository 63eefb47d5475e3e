// The least that Node needs to carry one game's traffic: the yardstick for the sidecar's memory and delay.
// node bench/forwarder.cjs LISTEN_PORT SERVER_PORT

/* global require, process, console */
// eslint-disable-next-line @typescript-eslint/no-require-imports -- a loader would count towards its memory
const { createSocket } = require('node:dgram');

const HOST = '127.0.0.1';
const [listenPort, serverPort] = process.argv.slice(2).map(Number);

let game;
const toServer = createSocket('udp4', (datagram) => toGame.send(datagram, game.port, game.address));
const toGame = createSocket('udp4', (datagram, from) => {
  game = from;
  toServer.send(datagram, serverPort, HOST);
});
toGame.bind(listenPort, HOST, () => console.log('listening'));
