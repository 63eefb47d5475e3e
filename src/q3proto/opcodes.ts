export const ServerOp = {
  nop: 1,
  gamestate: 2,
  configstring: 3,
  baseline: 4,
  command: 5,
  download: 6,
  snapshot: 7,
  end: 8,
  speex: 9,
  opus: 10,
} as const;

export const ClientOp = { nop: 1, move: 2, moveNoDelta: 3, command: 4, end: 5, speex: 6, opus: 7 } as const;
