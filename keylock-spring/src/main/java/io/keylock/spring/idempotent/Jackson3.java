package io.keylock.spring.idempotent;

import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.KeyDeserializer;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import tools.jackson.databind.module.SimpleModule;

/** Results through Jackson 3. */
final class Jackson3 implements Json {
    private final JsonMapper mapper;

    private Jackson3(@Nullable JsonMapper own, boolean exactDecimals) {
        JsonMapper.Builder base = own == null ? JsonMapper.builder() : own.rebuild();
        this.mapper = base.deactivateDefaultTyping()
                .polymorphicTypeValidator(
                        BasicPolymorphicTypeValidator.builder().build())
                .addModule(new SimpleModule(NoClasses.class.getName()).setDeserializerModifier(new NoClasses()))
                .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
                .disable(SerializationFeature.INDENT_OUTPUT, SerializationFeature.WRAP_ROOT_VALUE)
                .disable(DeserializationFeature.UNWRAP_ROOT_VALUE, DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .configure(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, exactDecimals)
                .build();
    }

    /** Null if the application has no mapper of this version. */
    static @Nullable Json of(BeanFactory beans, boolean exactDecimals) {
        JsonMapper own = beans.getBeanProvider(JsonMapper.class).getIfUnique();
        return own == null ? null : new Jackson3(own, exactDecimals);
    }

    static Json withDefaults(boolean exactDecimals) {
        return new Jackson3(null, exactDecimals);
    }

    @Override
    public String write(Object value, Type type) {
        JavaType declared = mapper.constructType(type);
        // As Spring MVC does: only a container needs its declared type, for its elements' type names.
        return (declared.isContainerType() || declared.isReferenceType() ? mapper.writerFor(declared) : mapper.writer())
                .writeValueAsString(value);
    }

    @Override
    public @Nullable Object read(String json, Type type) {
        return mapper.readValue(json, mapper.constructType(type));
    }

    @SuppressWarnings("serial")
    private static final class NoClasses extends ValueDeserializerModifier {
        @Override
        public ValueDeserializer<?> modifyDeserializer(
                DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> found) {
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
