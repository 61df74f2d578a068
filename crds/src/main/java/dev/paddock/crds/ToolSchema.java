package dev.paddock.crds;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Map;

/** The schema of a tool in {@link PolicySchema}, and hashed with it. */
record ToolSchema(
        @JsonPropertyDescription("The name that manifests and operations use.")
        @Required
        @Pattern("^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$")
        String name,

        @JsonPropertyDescription("What the tool does, as agents are told.")
        String description,

        @JsonPropertyDescription("The URL beneath which requests go. http:// is allowed only inside privateRanges.")
        @Required
        @Pattern("^https?://")
        String url,

        @JsonPropertyDescription("CA certificates in PEM form, if the server's is not public.")
        String caBundle,

        @JsonPropertyDescription("The methods that may be used. GET and HEAD if left out.")
        List<String> methods,

        @JsonPropertyDescription(
                "The paths that may be called, each with all beneath it; * stands for one segment. All if left out.")
        List<String> paths,

        @JsonPropertyDescription("Headers sent with every request. A secret belongs in credential.")
        Map<String, String> headers,

        @JsonPropertyDescription(
                "Headers that a caller may set, besides the usual ones such as Accept and Content-Type.")
        List<String> allowedHeaders,

        @JsonPropertyDescription("How the gateway proves itself to the server.")
        Credential credential,

        @JsonPropertyDescription("JSON paths, such as $..taxId, whose values in an answer read [redacted].")
        List<String> redact,

        @JsonPropertyDescription(
                "How many requests all of the Org's runs may make in any minute. No limit if left out.")
        @Min(1)
        @Max(1_000_000)
        Long requestsPerMinute,

        @JsonPropertyDescription("How long a request and its whole answer may take. 30000 if left out.")
        @Min(1)
        @Max(86_400_000)
        Long timeoutMs) {

    @ValidationRule(
            value =
                    "[has(self.bearer), has(self.header), has(self.basic), has(self.hmac), has(self.oauth2)].exists_one(given, given)",
            message = "a credential has exactly one of bearer, header, basic, hmac and oauth2")
    record Credential(
            @JsonPropertyDescription("Sends the secret as Authorization: Bearer.")
            Token bearer,

            @JsonPropertyDescription("Sends the secret in a header of your choice.")
            Header header,

            @JsonPropertyDescription("Sends a user name and the secret as Authorization: Basic.")
            Basic basic,

            @JsonPropertyDescription("Signs each request with HMAC-SHA256.")
            Hmac hmac,

            @JsonPropertyDescription("Fetches OAuth 2 access tokens, and sends them as Authorization: Bearer.")
            OAuth2 oauth2) {}

    record Token(
            @JsonPropertyDescription("The token.") @Required KeyRef secretKeyRef) {}

    record Header(
            @JsonPropertyDescription("The header's name.") @Required
            String name,

            @JsonPropertyDescription("Text before the secret.")
            String prefix,

            @JsonPropertyDescription("The secret.") @Required
            KeyRef secretKeyRef) {}

    record Basic(
            @JsonPropertyDescription("The user name.") @Required
            String username,

            @JsonPropertyDescription("The password.") @Required
            KeyRef secretKeyRef) {}

    record Hmac(
            @JsonPropertyDescription("The header for the signature. X-Signature if left out.")
            String header,

            @JsonPropertyDescription("Text before the signature.")
            String prefix,

            @JsonPropertyDescription("Whether the signature is base64, and not hexadecimal.")
            Boolean base64,

            @JsonPropertyDescription("The header for the time, in Unix seconds. X-Timestamp if left out.")
            String timestampHeader,

            @JsonPropertyDescription(
                    "What is signed, with the placeholders {timestamp}, {method}, {target} and {body}. If left out, these four with line feeds between them.")
            String message,

            @JsonPropertyDescription("The key.") @Required KeyRef secretKeyRef) {}

    record OAuth2(
            @JsonPropertyDescription("The token endpoint. The tool's caBundle applies to it too.")
            @Required
            @Pattern("^https?://")
            String tokenUrl,

            @JsonPropertyDescription("The client's id.") @Required
            String clientId,

            @JsonPropertyDescription("The client's secret.") @Required
            KeyRef secretKeyRef,

            @JsonPropertyDescription("Whether the id and the secret go in the form, and not in Authorization: Basic.")
            Boolean secretInBody,

            @JsonPropertyDescription("The scopes to ask for.")
            List<String> scopes,

            @JsonPropertyDescription(
                    "The first refresh token; the operator keeps its successors. If left out, the grant is client credentials.")
            Token refreshToken) {}
}
