// One service of docker-compose.yml: node dist/lab/lan/main.js ROLE [HOST]...

import { judge } from './judge';
import { guest, plain, player, relay, server } from './roles';
import { type Role, Service } from './service';

const ROLES = new Map<string, Role>(Object.entries({ server, relay, player, plain, guest, judge }));

const [name, ...hosts] = process.argv.slice(2);
const role = ROLES.get(name);
if (!role) {
  console.error(`Name a role: ${[...ROLES.keys()].join(', ')}.`);
  process.exit(2);
}
void new Service().run(role, hosts).then((status) => process.exit(status));
