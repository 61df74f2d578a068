package dev.paddock.operator.org;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.core.Json;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OpeningsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | {"podSelector": {}, "egress": [{}]}
            true  | {"ingress": [{}]}
            false | {"podSelector": {}, "policyTypes": ["Egress"]}
            false | {"podSelector": {"matchLabels": {"app": "web"}}, "egress": [{}]}
            true  | {"podSelector": {"matchLabels": {"paddock.dev/org": "acme"}}, "egress": [{}]}
            true  | {"podSelector": {"matchLabels": {"paddock.dev/run": "later"}}, "egress": [{}]}
            true  | {"podSelector": {"matchExpressions": [{"key": "app", "operator": "DoesNotExist"}]}, "egress": [{}]}
            true  | {"podSelector": {"matchExpressions": [{"key": "app", "operator": "NotIn", "values": ["a"]}]}, "egress": [{}]}
            false | {"podSelector": {"matchExpressions": [{"key": "app", "operator": "Exists"}]}, "egress": [{}]}
            false | {"podSelector": {"matchExpressions": [{"key": "app.kubernetes.io/name", "operator": "NotIn", "values": ["paddock-runner"]}]}, "egress": [{}]}
            """)
    void policyOpensRunnersIfItMaySelectOneAndAllowsSomething(boolean opens, String spec) {
        assertThat(Openings.opens(Json.read("{\"spec\": " + spec + "}", NetworkPolicy.class), "acme"))
                .isEqualTo(opens);
    }
}
