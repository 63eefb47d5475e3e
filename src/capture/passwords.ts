// Where Quake carries passwords, and how to take them out.

import { infoEntries, tokenize, type Connectionless } from '../q3proto';

/** One character, so that no text grows past its limit. */
const BLANK = '*';
const SECRET_KEY = /pass/i;
/** Commands by which mods let referees and admins log in. */
const SECRET_COMMAND = /pass|login|auth|rcon|admin|^ref(eree)?$|^lock$/i;

/** Connectionless packets that hold nothing private. */
const PUBLIC_PACKETS = new Set([
  'getchallenge',
  'challengeresponse',
  'connectresponse',
  'getinfo',
  'inforesponse',
  'getstatus',
  'statusresponse',
  'disconnect',
]);

export function redactUserinfo(userinfo: string): string {
  const entries = infoEntries(userinfo);
  if (!entries.some(([key]) => SECRET_KEY.test(key))) return userinfo;
  return entries.map(([key, value]) => `\\${key}\\${SECRET_KEY.test(key) && value !== '' ? BLANK : value}`).join('');
}

/** A client command without a password comes back as it is. */
export function redactCommand(text: string): string {
  const [name = '', ...args] = tokenize(text);
  if (args.length === 0) return text;
  if (SECRET_COMMAND.test(name)) return `${name} ${BLANK}`;
  if (/^callvote$/i.test(name) && SECRET_KEY.test(args[0])) return `${name} ${args[0]} ${BLANK}`;
  if (name.toLowerCase() !== 'userinfo') return text;
  const clean = redactUserinfo(args[0]);
  return clean === args[0] ? text : text.replace(args[0], () => clean);
}

/** Takes the connectionless packets of a capture in order. */
export class PacketRedactor {
  private rconSeen = false;

  /** Gives the same object if it holds no password, and nothing if there is no telling. */
  redact(packet: Connectionless): Connectionless | undefined {
    const { command, args } = packet;
    if (PUBLIC_PACKETS.has(command)) return packet;
    if (command === 'connect' && args.length > 0) return { command, args: [redactUserinfo(args[0])], body: '' };
    // The command and its answer go too, since they may set or show a password.
    if (command === 'rcon') {
      this.rconSeen = true;
      return { command, args: [BLANK], body: '' };
    }
    if (command === 'print') return this.rconSeen ? { command, args: [], body: BLANK } : packet;
    return undefined;
  }
}
