// As much of WebAssembly's binary format as the translator needs.

// prettier-ignore
export const Wasm = {
  unreachable: 0x00, block: 0x02, loop: 0x03, if: 0x04, end: 0x0b, br: 0x0c, brIf: 0x0d, return: 0x0f, call: 0x10,
  drop: 0x1a, select: 0x1b, localGet: 0x20, localSet: 0x21, localTee: 0x22,
  load: 0x28, load8: 0x2d, load16: 0x2f, store: 0x36, store8: 0x3a, store16: 0x3b, const: 0x41,
  eq: 0x46, ne: 0x47, ltS: 0x48, ltU: 0x49, gtS: 0x4a, gtU: 0x4b, leS: 0x4c, leU: 0x4d, geS: 0x4e, geU: 0x4f,
  eqF: 0x5b, neF: 0x5c, ltF: 0x5d, gtF: 0x5e, leF: 0x5f, geF: 0x60,
  add: 0x6a, sub: 0x6b, mul: 0x6c, divS: 0x6d, divU: 0x6e, remS: 0x6f, remU: 0x70,
  and: 0x71, or: 0x72, xor: 0x73, shl: 0x74, shrS: 0x75, shrU: 0x76,
  addF: 0x92, subF: 0x93, mulF: 0x94, divF: 0x95,
  intToFloat: 0xb2, floatBits: 0xbc, bitsAsFloat: 0xbe, extend8: 0xc0, extend16: 0xc1,
  void: 0x40, i32: 0x7f,
} as const;

export const FLOAT_TO_INT_SATURATING = [0xfc, 0x00];
export const MEMORY_COPY = [0xfc, 0x0a, 0, 0];
export const PAGE_BYTES = 0x10000;

const PREAMBLE = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const Section = { type: 1, import: 2, function: 3, export: 7, code: 10 } as const;
const Kind = { function: 0, memory: 2 } as const;
const FUNCTION_TYPE = 0x60;
const SHARED_WITH_MAXIMUM = 3;
const MAX_PARAMETERS = 3;

export class Code {
  readonly bytes: number[] = [];

  put(...bytes: number[]): this {
    this.bytes.push(...bytes);
    return this;
  }

  unsigned(value: number): this {
    for (; value >= 0x80; value >>>= 7) this.bytes.push((value & 0x7f) | 0x80);
    this.bytes.push(value);
    return this;
  }

  /** An instruction that takes an index or a depth. */
  op(opcode: number, index: number): this {
    this.bytes.push(opcode);
    return this.unsigned(index);
  }

  const(value: number): this {
    this.bytes.push(Wasm.const);
    for (value |= 0; value < -0x40 || value >= 0x40; value >>= 7) this.bytes.push((value & 0x7f) | 0x80);
    this.bytes.push(value & 0x7f);
    return this;
  }

  get(local: number): this {
    return this.op(Wasm.localGet, local);
  }

  /** A load or a store, of any alignment. */
  access(opcode: number, offset = 0): this {
    this.bytes.push(opcode, 0);
    return this.unsigned(offset);
  }

  trapIf(): this {
    return this.put(Wasm.if, Wasm.void, Wasm.unreachable, Wasm.end);
  }
}

/** Takes and keeps 32-bit integers, and returns one. */
export interface WasmFunction {
  readonly parameters: number;
  readonly body: Buffer;
}

const bytesOf = (...parts: (Buffer | readonly number[])[]): Buffer =>
  Buffer.concat(parts.map((part) => (Buffer.isBuffer(part) ? part : Buffer.from(part))));
const unsigned = (value: number): number[] => new Code().unsigned(value).bytes;
const sized = (bytes: Buffer): Buffer => bytesOf(unsigned(bytes.length), bytes);
const section = (id: number, entries: Buffer[]): Buffer =>
  bytesOf([id], sized(bytesOf(unsigned(entries.length), Buffer.concat(entries))));

/** It traps if the code runs on to its end. */
export function functionOf(parameters: number, locals: number, { bytes }: Code): WasmFunction {
  return { parameters, body: sized(bytesOf([1, locals, Wasm.i32], bytes, [Wasm.unreachable, Wasm.end])) };
}

/** It imports `host.memory`, and as function 0 `host.call` with two parameters. It exports function 1 as `call`. */
export function moduleOf(functions: readonly WasmFunction[], pages: number): Buffer {
  const [engine, call, memory] = ['engine', 'call', 'memory'].map((name) => sized(Buffer.from(name)));
  // A type's index is its number of parameters.
  const types = Array.from({ length: MAX_PARAMETERS + 1 }, (_, count) =>
    bytesOf([FUNCTION_TYPE], sized(Buffer.alloc(count, Wasm.i32)), [1, Wasm.i32]),
  );
  const imports = [
    bytesOf(engine, call, [Kind.function, 2]),
    bytesOf(engine, memory, [Kind.memory, SHARED_WITH_MAXIMUM], unsigned(pages), unsigned(pages)),
  ];
  const signatures = functions.map(({ parameters }) => Buffer.of(parameters));
  const bodies = functions.map(({ body }) => body);
  return bytesOf(
    PREAMBLE,
    section(Section.type, types),
    section(Section.import, imports),
    section(Section.function, signatures),
    section(Section.export, [bytesOf(call, [Kind.function, 1])]),
    section(Section.code, bodies),
  );
}

/**
 * A binary search for the value of a local among ascending keys. It traps unless it finds one. `found` must branch away
 * or return, and is told how many blocks the search has opened around it.
 */
export function search(
  code: Code,
  local: number,
  keys: readonly number[],
  found: (index: number, depth: number) => void,
): void {
  const among = (first: number, end: number, depth: number): void => {
    if (end - first === 1) {
      code.get(local).const(keys[first]).put(Wasm.ne).trapIf();
      return found(first, depth);
    }
    const middle = (first + end) >> 1;
    code.get(local).const(keys[middle]).put(Wasm.ltS, Wasm.if, Wasm.void);
    among(first, middle, depth + 1);
    code.put(Wasm.end);
    among(middle, end, depth);
  };
  if (keys.length > 0) among(0, keys.length, 0);
  else code.put(Wasm.unreachable);
}
