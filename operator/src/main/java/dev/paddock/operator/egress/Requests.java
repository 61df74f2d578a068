package dev.paddock.operator.egress;

import static dev.paddock.core.Reason.TOOL_NOT_ALLOWED;

import dev.paddock.core.RefusedException;
import dev.paddock.core.Text;
import dev.paddock.core.net.CaBundle;
import dev.paddock.core.net.ToolPath;
import dev.paddock.core.net.Url;
import dev.paddock.core.operation.HttpRequest;
import dev.paddock.core.policy.Credential;
import dev.paddock.core.policy.Tool;
import dev.paddock.core.redact.Redactor;
import dev.paddock.operator.egress.Signer.Signed;
import dev.paddock.operator.egress.Signer.Unsigned;
import dev.paddock.operator.egress.Upstreams.Request;
import dev.paddock.operator.egress.Upstreams.Route;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;

/** Performs an {@code http_request} that has been allowed: adds the tool's credential, sends it, redacts the answer. */
@Singleton
public final class Requests {
    private final Upstreams upstreams;
    private final Credentials credentials;
    private final Signer signer;
    private final OAuthTokens tokens;
    private final LargeAnswers largeAnswers = new LargeAnswers();

    Requests(Upstreams upstreams, Credentials credentials, Signer signer, OAuthTokens tokens) {
        this.upstreams = upstreams;
        this.credentials = credentials;
        this.signer = signer;
        this.tokens = tokens;
    }

    /** Throws a refusal, with a redacted message, unless the whole answer reached the receiver. */
    public void send(Caller caller, HttpRequest request, long maxBytes, Cancellation outer, Receiver receiver) {
        Optional<Tool> tool = caller.policy().tool(request.profile());
        Url url = request.callsTool()
                ? tool.orElseThrow(() -> TOOL_NOT_ALLOWED
                                .because("the Org no longer has the tool " + request.profile())
                                .exception())
                        .url()
                        .beneath(ToolPath.parse(request.path()), request.query())
                : Url.parse(request.url());
        Duration timeout = Duration.ofMillis(Math.min(
                request.timeoutMs(), tool.map(t -> t.timeout().toMillis()).orElse(Long.MAX_VALUE)));
        var cancellation = new Cancellation();
        try (var _ = cancellation.within(outer);
                var _ = cancellation.after(timeout, Upstreams.timedOut(url, timeout))) {
            var call = new Call(caller, tool, request, url, maxBytes, cancellation, receiver);
            if (!call.attempt(!request.method().writes())) {
                call.attempt(false);
            }
        } catch (RefusedException e) {
            throw e.refusal()
                    .reason()
                    .because(Text.printable(
                            credentials.redactor(caller).redact(e.refusal().message())))
                    .exception();
        }
    }

    private final class Call {
        private final Caller caller;
        private final Optional<Tool> tool;
        private final HttpRequest request;
        private final Url url;
        private final long maxBytes;
        private final Cancellation cancellation;
        private final Receiver receiver;

        Call(
                Caller caller,
                Optional<Tool> tool,
                HttpRequest request,
                Url url,
                long maxBytes,
                Cancellation cancellation,
                Receiver receiver) {
            this.caller = caller;
            this.tool = tool;
            this.request = request;
            this.url = url;
            this.maxBytes = maxBytes;
            this.cancellation = cancellation;
            this.receiver = receiver;
        }

        /** False if the upstream turned the credential down and the request is to be sent with a newer one. */
        boolean attempt(boolean mayRepeat) {
            var route = new Route(
                    caller.namespace(),
                    caller.policy().guard(),
                    tool.map(Tool::caBundle).orElse(CaBundle.PUBLIC),
                    tool.isPresent());
            byte[] body = request.bodyBytes();
            Optional<Credential> credential = tool.flatMap(Tool::credential);
            Optional<Signed> signed = credential.map(
                    kind -> signer.sign(caller, route, kind, new Unsigned(request.method(), url, body), cancellation));
            var headers = new TreeMap<>(request.headers());
            headers.put("accept-encoding", "gzip");
            headers.putAll(tool.map(Tool::headers).orElse(Map.of()));
            headers.putAll(signed.map(Signed::headers).orElse(Map.of()));
            Redactor redactor = signed.map(sent -> credentials.redactor(caller, sent.proof()))
                    .orElseGet(() -> credentials.redactor(caller));
            var entity = body.length > 0 || request.method().writes() ? new ByteArrayEntity(body, null) : null;
            return upstreams.send(
                    route,
                    new Request(request.method().name(), url, Request.headers(headers), entity),
                    cancellation,
                    response -> {
                        if (response.getCode() == HttpStatus.SC_UNAUTHORIZED
                                && signed.isPresent()
                                && renew(credential.orElseThrow(), signed.get())
                                && mayRepeat) {
                            return false;
                        }
                        Redactor ofBody =
                                redactor.withPaths(tool.map(Tool::redact).orElse(List.of()));
                        try (var turn = largeAnswers.turn(caller, cancellation)) {
                            Answers.copy(
                                    Answers.decoded(response),
                                    ofBody,
                                    tool.isPresent() && !ofBody.isEmpty(),
                                    maxBytes,
                                    turn::take,
                                    receiver.begin(response.getCode(), Answers.headers(response, redactor)));
                        }
                        return true;
                    });
        }

        /** Whether the next request will carry something other than what was turned down. */
        private boolean renew(Credential credential, Signed sent) {
            if (credential instanceof Credential.OAuth2) {
                tokens.discard(sent.proof());
                return true;
            }
            return credentials.changed(caller, credential.secret(), sent.secret());
        }
    }
}
