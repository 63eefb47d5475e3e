export interface SidecarEvent {
  readonly level: 'info' | 'warn' | 'error';
  /** Stable, for programs. */
  readonly code:
    | 'server-silent'
    | 'game-silent'
    | 'password'
    | 'refused'
    | 'summary'
    | 'connected'
    | 'disconnected'
    | 'identity'
    | 'cd-key'
    | 'download'
    | 'unreadable'
    | 'token'
    | 'peer'
    | 'physics'
    | 'mod'
    | 'game-ping'
    | 'view'
    | 'fault';
  /** For people. Safe to print. */
  readonly message: string;
  /** Of the bug behind a `fault`. */
  readonly stack?: string;
}
