// Package managed has what the kinds share that compose managed resources. The function never talks to Coder. It
// composes a managed resource, such as a ProxyRegistration, and a ProviderConfig that says how to reach Coder. The
// provider does the work, and a later pass reads the outcome from the resource.
//
// A proxy or a provisioner uses the package in this order:
//
//  1. [ObserveControlPlane] finds the control plane that its spec names, and [ControlPlane.Join] says if it is usable.
//  2. [Observe] reads the resource that asks Coder for its token or its key, and [Facts.StateOf] says how that fares.
//  3. The kind decides on a [Credential], whose Cause keeps the pods waiting until Coder has issued it.
//  4. [Credential.Build] and [Credential.Report] turn that into objects and conditions.
//
// A control plane uses only [Observe], [State] and the builders, for its initializers.
//
// # Files
//
//   - observe.go reads a managed resource, and state.go turns its Ready condition into a cause.
//   - observe_controlplane.go finds a control plane, and decide_controlplane.go says what may be taken from it.
//   - decide_credential.go has the Credential, build.go the objects, and report.go the conditions.
package managed
