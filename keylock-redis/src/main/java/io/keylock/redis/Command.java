package io.keylock.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.redisson.api.RScript;
import org.redisson.api.RScriptAsync;
import org.redisson.client.codec.ByteArrayCodec;
import org.redisson.client.codec.Codec;

/** One run of a script on one key, and its reply. */
record Command(String source, String key, List<Object> arguments, CompletableFuture<String> reply) {
    /** The one for text takes a pooled buffer for each argument, which is much of what a command costs. */
    static final Codec CODEC = ByteArrayCodec.INSTANCE;

    Command(String source, String key, List<Object> arguments) {
        this(source, key, arguments, new CompletableFuture<>());
    }

    /** The target has {@link #CODEC}. */
    CompletableFuture<String> on(RScriptAsync target) {
        Object[] encoded = new Object[arguments.size()];
        Arrays.setAll(encoded, i -> arguments.get(i).toString().getBytes(UTF_8));
        // VALUE is one of the few return types that Redisson 3 and 4 both have.
        return target.<byte[]>evalAsync(
                        key, RScript.Mode.READ_WRITE, source, RScript.ReturnType.VALUE, List.of(key), encoded)
                .toCompletableFuture()
                .thenApply(bytes -> new String(bytes, UTF_8));
    }

    CompletableFuture<String> answerWith(CompletableFuture<String> answer) {
        return answer.whenComplete((text, failure) -> {
            if (failure == null) {
                reply.complete(text);
            } else {
                reply.completeExceptionally(failure);
            }
        });
    }
}
