/** The resources of the API group paddock.dev. The YAML in crds/yaml is generated from these types. */
@NullMarked
package dev.paddock.crds;

import org.jspecify.annotations.NullMarked;
