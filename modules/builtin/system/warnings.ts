/** The `warnings` of a result. Playbooks test whether the key is there, so without any it is left out. */
export function warned(warnings: readonly string[]): { warnings?: readonly string[] } {
  return warnings.length > 0 ? { warnings } : {};
}
