import type { Outlook } from './outlook';

/** A gain wavers with the ping. */
const NOTABLE_MS = 30;

/** Whether a player who was told one outlook would want to hear of the other. */
export const isNews = (told: Outlook | undefined, outlook: Outlook): boolean =>
  told?.cause !== outlook.cause || Math.abs((told.gainMs ?? 0) - (outlook.gainMs ?? 0)) >= NOTABLE_MS;
