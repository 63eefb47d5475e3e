import { BoundedMap } from '../common';

export interface Rate {
  readonly burst: number;
  readonly perSecond: number;
}

/** A token bucket, kept as the one time at which it is full again. */
export class Budget {
  private fullAt = -Infinity;

  constructor(private readonly rate: Rate) {}

  /** The earliest time at which `amount` can be spent. */
  readyAt(amount = 1): number {
    return this.fullAt - ((this.rate.burst - amount) * 1000) / this.rate.perSecond;
  }

  spend(now: number, amount = 1): boolean {
    if (now < this.readyAt(amount)) return false;
    this.fullAt = Math.max(this.fullAt, now) + (amount * 1000) / this.rate.perSecond;
    return true;
  }
}

/** One budget for each key. */
export class Budgets<K> {
  private readonly budgets = new BoundedMap<K, Budget>(1024);

  constructor(private readonly rate: Rate) {}

  of(key: K): Budget {
    let budget = this.budgets.get(key);
    if (!budget) this.budgets.set(key, (budget = new Budget(this.rate)));
    return budget;
  }
}
