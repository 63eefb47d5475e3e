import type { MovementName, Quality } from '../movement';

/** The mod's own `cgame.qvm`. The texts are safe to print. */
export type ModCode =
  | { readonly state: 'loading' }
  /** The game runs native code, or its files were not found. */
  | { readonly state: 'none' }
  | { readonly state: 'ready'; readonly source: string }
  | { readonly state: 'failed'; readonly cause: string };

/** Which predictor is in use, and why. It follows our own movement only, so it tells nothing of other players. */
export interface PredictorFacts {
  readonly inUse: MovementName;
  /** Peers get our position unless it is `wrong`. */
  readonly quality: Quality;
  readonly modCode: ModCode;
}

/** Whole sentences, safe to print. */
export function describePredictor({ inUse, quality, modCode }: PredictorFacts): string {
  if (quality === 'exact') {
    return inUse === 'mod'
      ? "The mod's own code predicts your movement, as the built-in physics differ from the server's."
      : 'The built-in physics predict your movement, and agree with the server.';
  }
  const outcome =
    quality === 'nearly-right'
      ? 'It is nearly right, so peers still get your position.'
      : 'Peers see you through the server, except while it is nearly right.';
  return `Our prediction disagrees with the server: it has other physics, or another version of the map. ${lackOf(modCode)} ${outcome}`;
}

function lackOf(modCode: ModCode): string {
  switch (modCode.state) {
    case 'loading':
      return "The mod's own code is still loading.";
    case 'none':
      return 'No cgame.qvm was found to predict with.';
    case 'ready':
      return `The code in ${modCode.source} disagrees too.`;
    case 'failed':
      return `The mod's own code is of no use: ${modCode.cause}.`;
  }
}
