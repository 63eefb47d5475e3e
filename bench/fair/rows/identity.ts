import { identities } from '../../../src/lab/plays';
import { type Finding, finding } from '../findings';

export async function identity(): Promise<Finding[]> {
  const { direct, throughSidecar, warnings } = await identities();
  const said = warnings.withoutQkey !== undefined && warnings.withQkey === undefined;
  return [
    finding(
      'cl_guid at the server',
      { plain: direct.slice(0, 8), meshed: throughSidecar.slice(0, 8) },
      'the same',
      direct === throughSidecar,
    ),
    finding('without the qkey, the log says what that means', { meshed: said ? 'yes' : 'no' }, 'yes', said),
  ];
}
