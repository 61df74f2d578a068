# Nothing here may change a RunnerManifest's name or spec.manifest, which are signed. Labels, annotations and pool.size are free.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [billing, research]
images:
  - {name: paddock-cli, newName: registry.example.com/paddock/cli, newTag: VERSION}
