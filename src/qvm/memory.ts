import type { Vec3 } from '../common';
import { Cost } from './limits';
import { fuelAddress } from './translate';
import { QvmError } from './types';

/** The host's way into a program's memory. Every address and length is the program's word, so each is checked. */
export class Memory {
  private readonly view: DataView;
  private readonly all: Buffer;
  private readonly fuelAt: number;

  constructor(
    buffer: SharedArrayBuffer,
    readonly size: number,
  ) {
    this.view = new DataView(buffer);
    this.all = Buffer.from(buffer, 0, size);
    this.fuelAt = fuelAddress(size);
  }

  get fuel(): number {
    return this.view.getInt32(this.fuelAt, true);
  }

  set fuel(units: number) {
    this.view.setInt32(this.fuelAt, units, true);
  }

  /** Pays for work before it is done. */
  burn(units: number): void {
    this.fuel = Math.max(this.fuel - units, -1);
    if (this.fuel < 0) throw new QvmError('it runs too long');
  }

  int(address: number): number {
    return this.view.getInt32(this.checked(address, 4), true);
  }

  float(address: number): number {
    return this.view.getFloat32(this.checked(address, 4), true);
  }

  vector(address: number): Vec3 {
    return [this.float(address), this.float(address + 4), this.float(address + 8)];
  }

  setInt(address: number, value: number): void {
    this.view.setInt32(this.checked(address, 4), value, true);
  }

  setFloat(address: number, value: number): void {
    this.view.setFloat32(this.checked(address, 4), value, true);
  }

  setVector(address: number, vector: Vec3): void {
    for (let axis = 0; axis < 3; axis++) this.setFloat(address + 4 * axis, vector[axis]);
  }

  setInts(address: number, values: readonly number[]): void {
    for (let i = 0; i < values.length; i++) this.setInt(address + 4 * i, values[i]);
  }

  /** A view, paid for as if it were copied. */
  bytes(address: number, length: number): Buffer {
    this.checked(address, length);
    this.burn(length / Cost.bytesCopiedPerUnit);
    return this.all.subarray(address, address + length);
  }

  /** Up to its NUL, or cut at `maxChars` or the end of memory. */
  text(address: number, maxChars: number): string {
    const most = this.all.subarray(this.checked(address, 0), address + maxChars);
    const nul = most.indexOf(0);
    const length = nul < 0 ? most.length : nul;
    this.burn(length * Cost.byteOfText);
    return most.toString('latin1', 0, length);
  }

  /** Cut to fit, with its NUL. */
  setText(address: number, capacity: number, text: string): void {
    if (capacity <= 0) return;
    const length = Math.min(text.length, capacity - 1);
    const bytes = this.bytes(address, length + 1);
    bytes.write(text, 0, length, 'latin1');
    bytes[length] = 0;
  }

  private checked(address: number, length: number): number {
    if (address >= 0 && length >= 0 && address + length <= this.size) return address;
    throw new QvmError('it points outside its memory');
  }
}
