import { Limit } from './constants';

/** What the last 32 messages left behind, by sequence number. */
export class SequenceRing<T> {
  private readonly slots = new Array<{ sequence: number; value: T } | undefined>(Limit.snapshotRing).fill(undefined);

  get(sequence: number): T | undefined {
    const slot = this.slots[sequence & (Limit.snapshotRing - 1)];
    return slot?.sequence === sequence ? slot.value : undefined;
  }

  set(sequence: number, value: T): void {
    this.slots[sequence & (Limit.snapshotRing - 1)] = { sequence, value };
  }

  forgetBefore(sequence: number): void {
    const { slots } = this;
    for (let i = 0; i < slots.length; i++) if ((slots[i]?.sequence ?? sequence) < sequence) slots[i] = undefined;
  }

  clear(): void {
    this.slots.fill(undefined);
  }
}
