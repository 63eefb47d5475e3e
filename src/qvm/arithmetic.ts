// The instructions that only compute. Every operand is kept as 32 bits, and is a float only for one operation.

import { Op, type OpName } from './opcodes';
import { Code, FLOAT_TO_INT_SATURATING, Wasm } from './wasm';

/** The local that holds the top operand while the one beneath is worked on. */
export const SCRATCH = 1;

const SIGN_BIT = 1 << 31;
/** The bits of 2³¹ as a float. */
const TOO_LARGE = 0x4f000000;

const plain = (opcode: number): Code => new Code().put(opcode);
const withConstant = (value: number, opcode: number): Code => new Code().const(value).put(opcode);
const onFloats = (opcode: number): Code =>
  new Code().op(Wasm.localSet, SCRATCH).put(Wasm.bitsAsFloat).get(SCRATCH).put(Wasm.bitsAsFloat, opcode);
const toFloat = (opcode: number): Code => onFloats(opcode).put(Wasm.floatBits);

/** As on x86, NaN and all that does not fit give the sign bit alone. */
const floatToInt = (): Code =>
  new Code()
    .op(Wasm.localTee, SCRATCH)
    .put(Wasm.bitsAsFloat, ...FLOAT_TO_INT_SATURATING)
    .const(SIGN_BIT)
    .get(SCRATCH)
    .const(~SIGN_BIT)
    .put(Wasm.and)
    .const(TOO_LARGE)
    .put(Wasm.ltU, Wasm.select);

const BY_NAME: Partial<Record<OpName, Code>> = {
  UNDEF: plain(Wasm.unreachable),
  IGNORE: new Code(),
  BREAK: new Code(),
  PUSH: new Code().const(0),
  POP: plain(Wasm.drop),
  EQ: plain(Wasm.eq),
  NE: plain(Wasm.ne),
  LTI: plain(Wasm.ltS),
  LEI: plain(Wasm.leS),
  GTI: plain(Wasm.gtS),
  GEI: plain(Wasm.geS),
  LTU: plain(Wasm.ltU),
  LEU: plain(Wasm.leU),
  GTU: plain(Wasm.gtU),
  GEU: plain(Wasm.geU),
  EQF: onFloats(Wasm.eqF),
  NEF: onFloats(Wasm.neF),
  LTF: onFloats(Wasm.ltF),
  LEF: onFloats(Wasm.leF),
  GTF: onFloats(Wasm.gtF),
  GEF: onFloats(Wasm.geF),
  SEX8: plain(Wasm.extend8),
  SEX16: plain(Wasm.extend16),
  NEGI: withConstant(-1, Wasm.mul),
  ADD: plain(Wasm.add),
  SUB: plain(Wasm.sub),
  DIVI: plain(Wasm.divS),
  DIVU: plain(Wasm.divU),
  MODI: plain(Wasm.remS),
  MODU: plain(Wasm.remU),
  MULI: plain(Wasm.mul),
  MULU: plain(Wasm.mul),
  BAND: plain(Wasm.and),
  BOR: plain(Wasm.or),
  BXOR: plain(Wasm.xor),
  BCOM: withConstant(-1, Wasm.xor),
  LSH: plain(Wasm.shl),
  RSHI: plain(Wasm.shrS),
  RSHU: plain(Wasm.shrU),
  NEGF: withConstant(SIGN_BIT, Wasm.xor),
  ADDF: toFloat(Wasm.addF),
  SUBF: toFloat(Wasm.subF),
  DIVF: toFloat(Wasm.divF),
  MULF: toFloat(Wasm.mulF),
  CVIF: new Code().put(Wasm.intToFloat, Wasm.floatBits),
  CVFI: floatToInt(),
};

/** By opcode. For a branch it is the comparison. */
export const ARITHMETIC: ReadonlyMap<number, readonly number[]> = new Map(
  Object.entries(BY_NAME).map(([name, code]) => [Op[name as OpName], code.bytes]),
);
