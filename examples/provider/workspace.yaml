# A workspace for the User of user.yaml, from the Template of template.yaml. Coder starts it on weekdays and stops it
# after 8 hours. It has no field running, so it is Ready in either state.
apiVersion: coder.m.crossplane.io/v1alpha1
kind: Workspace
metadata:
  name: admin-dev
spec:
  providerConfigRef: {kind: ProviderConfig, name: coder}
  forProvider:
    name: dev
    userRef: {name: admin}
    templateRef: {name: hello}
    autostartSchedule: CRON_TZ=Europe/Berlin 30 8 * * 1-5
    ttl: 8h
    # The owner may change the autostart, but a change of the TTL is undone.
    enforce: [ttl]
