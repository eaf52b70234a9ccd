package io.keylock.spring.idempotent;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.io.IOException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;

/** Results through Jackson 2. */
final class Jackson2 implements Json {
    private final ObjectMapper mapper;

    private Jackson2(@Nullable ObjectMapper own, boolean exactDecimals) {
        ObjectMapper base = own == null ? new ObjectMapper().findAndRegisterModules() : own.copy();
        this.mapper = base.deactivateDefaultTyping()
                .setPolymorphicTypeValidator(
                        BasicPolymorphicTypeValidator.builder().build())
                .registerModule(new SimpleModule(NoClasses.class.getName()).setDeserializerModifier(new NoClasses()))
                .disable(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
                .disable(SerializationFeature.INDENT_OUTPUT, SerializationFeature.WRAP_ROOT_VALUE)
                .disable(DeserializationFeature.UNWRAP_ROOT_VALUE, DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .configure(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, exactDecimals);
    }

    /** Null if the application has no mapper of this version. */
    static @Nullable Json of(BeanFactory beans, boolean exactDecimals) {
        ObjectMapper own = beans.getBeanProvider(ObjectMapper.class).getIfUnique();
        return own == null || !"JSON".equals(own.getFactory().getFormatName())
                ? null
                : new Jackson2(own, exactDecimals);
    }

    static Json withDefaults(boolean exactDecimals) {
        return new Jackson2(null, exactDecimals);
    }

    @Override
    public String write(Object value, Type type) throws IOException {
        JavaType declared = mapper.constructType(type);
        // As Spring MVC does: only a container needs its declared type, for its elements' type names.
        return (declared.isContainerType() || declared.isReferenceType() ? mapper.writerFor(declared) : mapper.writer())
                .writeValueAsString(value);
    }

    @Override
    public @Nullable Object read(String json, Type type) throws IOException {
        return mapper.readValue(json, mapper.constructType(type));
    }

    @SuppressWarnings("serial")
    private static final class NoClasses extends BeanDeserializerModifier {
        @Override
        public JsonDeserializer<?> modifyDeserializer(
                DeserializationConfig config, BeanDescription bean, JsonDeserializer<?> found) {
            refuse(bean.getBeanClass());
            return found;
        }

        @Override
        public KeyDeserializer modifyKeyDeserializer(
                DeserializationConfig config, JavaType type, KeyDeserializer found) {
            refuse(type.getRawClass());
            return found;
        }

        private static void refuse(Class<?> type) {
            if (Type.class.isAssignableFrom(type)) {
                throw new IllegalStateException("Stored data must not name a class");
            }
        }
    }
}
