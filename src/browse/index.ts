export { AliasTable } from './alias-table';
export { Aliases } from './aliases';
export { LanList } from './lan-list';
export { DEFAULT_MASTERS, MASTER_PORT } from './masters';
export { OwnMaster } from './own-master';
export { type ListedServer, listServers, type ServerList } from './server-list';
export { Travel } from './travel';
