package dev.paddock.core.policy;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.re2j.Pattern;
import dev.cel.bundle.Cel;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelOptions;
import dev.cel.common.CelValidationException;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.types.MapType;
import dev.cel.common.types.SimpleType;
import dev.cel.extensions.CelExtensions;
import dev.cel.extensions.CelStringExtensions;
import dev.cel.extensions.CelStringExtensions.Function;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelFunctionBinding;
import dev.cel.runtime.CelRuntime;
import dev.cel.runtime.CelStandardFunctions;
import dev.cel.runtime.CelStandardFunctions.StandardFunction;
import dev.cel.validator.CelValidator;
import dev.cel.validator.CelValidatorFactory;
import dev.cel.validator.validators.DurationLiteralValidator;
import dev.cel.validator.validators.TimestampLiteralValidator;

/** The CEL that rules are written in. It is loaded when the first rule is compiled. */
final class Language {
    static final int MAX_ITERATIONS = 10_000;

    private static final int MAX_LENGTH = 4096;

    /** CEL's own {@code matches} compiles its pattern at each call. */
    private static final LoadingCache<String, Pattern> PATTERNS =
            CacheBuilder.newBuilder().maximumSize(1024).build(CacheLoader.from(Patterns::compile));

    /** None of these can give much more than it is given. */
    private static final CelStringExtensions STRINGS = CelExtensions.strings(
            Function.LOWER_ASCII, Function.UPPER_ASCII, Function.SPLIT, Function.SUBSTRING, Function.TRIM);

    private static final Cel CEL = CelFactory.plannerCelBuilder()
            .setOptions(CelOptions.current()
                    .maxExpressionCodePointSize(MAX_LENGTH)
                    .comprehensionMaxIterations(MAX_ITERATIONS)
                    .enableHeterogeneousNumericComparisons(true)
                    .enableOptionalSyntax(true)
                    .build())
            .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
            .setStandardFunctions(CelStandardFunctions.newBuilder()
                    .excludeFunctions(StandardFunction.MATCHES)
                    .build())
            .addFunctionBindings(CelFunctionBinding.fromOverloads(
                    "matches",
                    CelFunctionBinding.from("matches_string", String.class, String.class, Language::matches)))
            .addCompilerLibraries(STRINGS, CelExtensions.optional())
            .addRuntimeLibraries(STRINGS, CelExtensions.optional())
            .addVar("op", SimpleType.STRING)
            .addVar("args", MapType.create(SimpleType.STRING, SimpleType.DYN))
            .addVar("size", SimpleType.INT)
            .addVar("manifest", SimpleType.STRING)
            .addVar("run.name", SimpleType.STRING)
            .addVar("run.labels", MapType.create(SimpleType.STRING, SimpleType.STRING))
            .addVar("run.requestedBy", SimpleType.STRING)
            .addVar("now", SimpleType.TIMESTAMP)
            .setResultType(SimpleType.BOOL)
            .build();

    private static final CelValidator LITERALS = CelValidatorFactory.standardCelValidatorBuilder(CEL)
            .addAstValidators(
                    TimestampLiteralValidator.INSTANCE,
                    DurationLiteralValidator.INSTANCE,
                    (ast, _, issues) -> ast.getRoot()
                            .allNodes()
                            .map(node -> node.expr().callOrDefault())
                            .filter(call -> call.function().equals("matches"))
                            .map(call -> call.args().getLast())
                            .forEach(pattern -> {
                                try {
                                    Patterns.compile(literal(pattern));
                                } catch (IllegalArgumentException e) {
                                    issues.addError(pattern.id(), e.getMessage());
                                }
                            }))
            .build();

    private Language() {}

    static CelRuntime.Program compile(String text) throws CelValidationException, CelEvaluationException {
        return CEL.createProgram(LITERALS.validate(CEL.compile(text).getAst()).getAst());
    }

    /** A pattern that an operation supplied could be made as costly as the agent liked. */
    private static String literal(CelExpr pattern) {
        if (pattern.constantOrDefault().getKind() != CelConstant.Kind.STRING_VALUE) {
            throw new IllegalArgumentException("the pattern of matches() must be written out as a string");
        }
        return pattern.constant().stringValue();
    }

    private static boolean matches(String text, String pattern) {
        return PATTERNS.getUnchecked(pattern).matcher(text).find();
    }
}
