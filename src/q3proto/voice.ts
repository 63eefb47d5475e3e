// VoIP frames. The audio itself stays opaque.

import type { BitReader, BitWriter } from './bits';
import type { ClientVoice, ServerVoice } from './types';

const RECIPIENT_BYTES = 8;
const SERVER_FLAG_BITS = 2;

export function readServerVoice(bits: BitReader, codec: ServerVoice['codec']): ServerVoice {
  const sender = bits.int(16);
  const generation = bits.byte();
  const sequence = bits.int(32);
  const frames = bits.byte();
  const length = bits.int(16);
  return { codec, sender, generation, sequence, frames, flags: bits.int(SERVER_FLAG_BITS), data: bits.bytes(length) };
}

export function writeServerVoice(bits: BitWriter, voice: ServerVoice): void {
  bits.int(voice.sender, 16);
  bits.byte(voice.generation);
  bits.int(voice.sequence, 32);
  bits.byte(voice.frames);
  bits.int(voice.data.length, 16);
  bits.int(voice.flags, SERVER_FLAG_BITS);
  bits.bytes(voice.data);
}

export function readClientVoice(bits: BitReader, codec: ClientVoice['codec']): ClientVoice {
  return {
    codec,
    generation: bits.byte(),
    sequence: bits.int(32),
    frames: bits.byte(),
    recipients: bits.bytes(RECIPIENT_BYTES),
    flags: bits.byte(),
    data: bits.bytes(bits.int(16)),
  };
}

export function writeClientVoice(bits: BitWriter, voice: ClientVoice): void {
  bits.byte(voice.generation);
  bits.int(voice.sequence, 32);
  bits.byte(voice.frames);
  for (let i = 0; i < RECIPIENT_BYTES; i++) bits.byte(voice.recipients[i]);
  bits.byte(voice.flags);
  bits.int(voice.data.length, 16);
  bits.bytes(voice.data);
}
