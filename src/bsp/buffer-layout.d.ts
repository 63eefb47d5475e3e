/** The part of buffer-layout that we use. It checks no lengths: callers do, before they decode. */
declare module 'buffer-layout' {
  export interface Layout<T = unknown> {
    /** Bytes in one value. */
    readonly span: number;
    readonly property?: string;
    decode(bytes: Buffer, offset?: number): T;
    /** Returns the number of bytes written. */
    encode(value: T, bytes: Buffer, offset?: number): number;
  }

  export interface Structure<T> extends Layout<T> {
    offsetOf(property: keyof T & string): number | undefined;
  }

  export interface BitStructure<T> extends Layout<T> {
    addField(bits: number, property: keyof T & string): void;
    addBoolean(property: keyof T & string): void;
  }

  type Scalar = (property?: string) => Layout<number>;
  export const u8: Scalar, u16: Scalar, u24: Scalar, u32: Scalar, nu64: Scalar;
  export const s8: Scalar, s16: Scalar, s32: Scalar, ns64: Scalar;
  export const u16be: Scalar, u24be: Scalar, u32be: Scalar, nu64be: Scalar;
  export const s16be: Scalar, s32be: Scalar, ns64be: Scalar;
  export const f32: Scalar, f64: Scalar;

  /** Fields without a property are padding. */
  export function struct<T>(fields: readonly Layout[], property?: string): Structure<T>;
  export function seq<T>(element: Layout<T>, count: number, property?: string): Layout<T[]>;
  /** Decodes to a view of the input, not a copy. */
  export function blob(length: number, property?: string): Layout<Buffer>;
  export function bits<T>(word: Layout<number>, msbFirst?: boolean, property?: string): BitStructure<T>;
}
