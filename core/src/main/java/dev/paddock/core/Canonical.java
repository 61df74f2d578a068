package dev.paddock.core;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.JsonGeneratorDelegate;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.erdtman.jcs.NumberToJSON;

/** RFC 8785 in one pass. Jackson's sorted keys and its escapes are the RFC's; only numbers differ. */
final class Canonical extends JsonGeneratorDelegate {
    private static final long EXACT = 1L << 53;
    private static final ObjectWriter SORTED = Json.MAPPER
            .writer()
            .with(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
            .without(JsonWriteFeature.WRITE_HEX_UPPER_CASE);

    private Canonical(JsonGenerator plain) {
        super(plain, false);
    }

    static String of(JsonNode tree) throws IOException {
        var text = new StringWriter();
        try (var generator = new Canonical(SORTED.createGenerator(text))) {
            SORTED.writeValue(generator, tree);
        }
        return text.toString();
    }

    @Override
    public void writeNumber(double number) throws IOException {
        delegate.writeNumber(NumberToJSON.serializeNumber(number));
    }

    @Override
    public void writeNumber(long number) throws IOException {
        if (-EXACT <= number && number <= EXACT) {
            delegate.writeNumber(number);
        } else {
            writeNumber((double) number);
        }
    }

    @Override
    public void writeNumber(float number) throws IOException {
        writeNumber(Double.parseDouble(Float.toString(number)));
    }

    @Override
    public void writeNumber(BigInteger number) throws IOException {
        writeNumber(number.doubleValue());
    }

    @Override
    public void writeNumber(BigDecimal number) throws IOException {
        writeNumber(number.doubleValue());
    }
}
