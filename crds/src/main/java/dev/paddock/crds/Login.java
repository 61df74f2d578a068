package dev.paddock.crds;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@Group(Api.GROUP)
@Version(Api.VERSION)
@JsonClassDescription(
        "Internal. The CLI's proof of who its user is, named after the SHA-256 of a secret. It is deleted on first use.")
@AdditionalPrinterColumn(name = "User", jsonPath = ".spec.username")
public final class Login extends Resource<Login.Spec, Void> {
    private static final long serialVersionUID = 1L;

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Spec(
            @JsonPropertyDescription("The creator's user name.") @Required
            String username,

            @JsonPropertyDescription("The creator's UID.") @Nullable
            String uid,

            @JsonPropertyDescription("The creator's groups.") @Nullable
            List<String> groups,

            @JsonPropertyDescription("What else the authenticator said of the creator.") @Nullable
            Map<String, List<String>> extra,

            @JsonPropertyDescription(
                    "Where the operator runs. Left out, it is filled in, which is how the CLI finds the API.")
            @Default("paddock-system")
            @Size(max = 63)
            @Nullable
            String operatorNamespace) {}
}
