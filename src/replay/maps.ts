import { GameFiles, type GameMap, MapError, type MapRequest, parseMap } from '../bsp';
import { ARENA_NAME, buildArena } from '../arena';

/** Finds the maps that sidecars ask for. All players of a match ask for the same one, so the last is kept. */
export class Maps {
  private last: { readonly key: string; readonly map: GameMap | undefined } | undefined;
  private readonly files: GameFiles;

  constructor(
    roots: readonly string[],
    private readonly warn: (message: string) => void,
  ) {
    this.files = new GameFiles(roots);
  }

  async get(request: MapRequest): Promise<GameMap | undefined> {
    const key = JSON.stringify(request);
    if (this.last?.key !== key) this.last = { key, map: await this.load(request) };
    return this.last.map;
  }

  private async load(request: MapRequest): Promise<GameMap | undefined> {
    if (request.name.toLowerCase() === ARENA_NAME) return parseMap(buildArena());
    try {
      return (await this.files.loadMap(request)).map;
    } catch (error) {
      if (!(error instanceof MapError)) throw error;
      this.warn(`${error.message}; without the map the sidecars only forward, so give its folder with --game-path`);
      return undefined;
    }
  }
}
