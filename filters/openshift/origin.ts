/** roles/lib_utils/filter_plugins/oo_filters.py of openshift-ansible 3.11. */
export const OO_FILTERS = ['5c1b63654613600b15a799902b5831431508e43b7d0e039c636c182beeaa2a0e'];
/** roles/openshift_daemonset_config/filter_plugins/config_filters.py. */
export const CONFIG_FILTERS = ['9ac8a1e3c531ae2d9147f7d56b85a8e0e6c94a753dca78b4e9db3497d55379c1'];

/** A filter under its name in 3.11, and the bare one that earlier releases used. */
export function ported(bareName: string, summary: string) {
  return { name: `lib_utils_${bareName}`, aliases: [bareName], summary, ports: OO_FILTERS, exact: true } as const;
}
