package io.keylock.jdbc.pinning;

import static java.lang.invoke.MethodType.methodType;
import static org.springframework.asm.Opcodes.ACC_FINAL;
import static org.springframework.asm.Opcodes.ACC_PRIVATE;
import static org.springframework.asm.Opcodes.ACC_PUBLIC;
import static org.springframework.asm.Opcodes.ALOAD;
import static org.springframework.asm.Opcodes.GETFIELD;
import static org.springframework.asm.Opcodes.ILOAD;
import static org.springframework.asm.Opcodes.INVOKEINTERFACE;
import static org.springframework.asm.Opcodes.INVOKESPECIAL;
import static org.springframework.asm.Opcodes.IRETURN;
import static org.springframework.asm.Opcodes.PUTFIELD;
import static org.springframework.asm.Opcodes.RETURN;
import static org.springframework.asm.Opcodes.V17;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.sql.ResultSet;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.asm.ClassWriter;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Type;
import org.springframework.util.ClassUtils;

/**
 * Writes the class of the {@link Forwarders} of one interface. Its methods call the target directly, so nothing is boxed or
 * allocated. It has every method of the running JDK's JDBC, default ones too.
 */
final class ForwarderClass {
    private static final Map<String, Method> HOOKS = Arrays.stream(Hooks.class.getMethods())
            .collect(Collectors.toUnmodifiableMap(Method::getName, hook -> hook));

    private final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    private final Class<?> type;
    private final String name;

    private ForwarderClass(Class<?> type) {
        this.type = type;
        this.name = Type.getInternalName(Hooks.class) + "$" + type.getSimpleName();
    }

    /** Defines it beside {@link Hooks}, and returns its constructor as {@code (Object, Hooks)Object}. */
    static MethodHandle define(Class<?> type) {
        try {
            MethodHandles.Lookup defined =
                    MethodHandles.lookup().defineHiddenClass(new ForwarderClass(type).write(), true);
            return defined.findConstructor(defined.lookupClass(), methodType(void.class, type, Hooks.class))
                    .asType(methodType(Object.class, Object.class, Hooks.class));
        } catch (ReflectiveOperationException failure) {
            throw new IllegalStateException("Could not define a class that forwards to " + type.getName(), failure);
        }
    }

    private byte[] write() {
        String[] interfaces = {Type.getInternalName(type)};
        writer.visit(V17, ACC_PUBLIC | ACC_FINAL, name, null, "java/lang/Object", interfaces);
        writeFieldsAndConstructor(type, Hooks.class);
        for (Method method : type.getMethods()) {
            if (!Modifier.isStatic(method.getModifiers())) {
                writeMethod(method);
            }
        }
        writeMethod(ClassUtils.getMethod(Object.class, "toString"));
        return writer.toByteArray();
    }

    /** Each field is named after its type. */
    private void writeFieldsAndConstructor(Class<?>... fields) {
        String descriptor = methodType(void.class, fields).toMethodDescriptorString();
        MethodVisitor code = writer.visitMethod(0, "<init>", descriptor, null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        int slot = 1;
        for (Class<?> field : fields) {
            writer.visitField(ACC_PRIVATE | ACC_FINAL, field.getSimpleName(), Type.getDescriptor(field), null, null);
            code.visitVarInsn(ALOAD, 0);
            code.visitVarInsn(ALOAD, slot++);
            code.visitFieldInsn(PUTFIELD, name, field.getSimpleName(), Type.getDescriptor(field));
        }
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
    }

    private void writeMethod(Method method) {
        String[] exceptions = Arrays.stream(method.getExceptionTypes())
                .map(Type::getInternalName)
                .toArray(String[]::new);
        MethodVisitor code =
                writer.visitMethod(ACC_PUBLIC, method.getName(), Type.getMethodDescriptor(method), null, exceptions);
        if (Hooks.executes(method)) {
            loadField(code, Hooks.class);
            invoke(code, Hooks.class, ClassUtils.getMethod(Hooks.class, "beforeExecute"));
        }
        Method hook = HOOKS.get(method.getName());
        if (hook != null) {
            // return hooks.method(this, arguments)
            loadHooksAndThis(code);
            loadArguments(code, method);
            invoke(code, Hooks.class, hook);
        } else if (method.getReturnType() == ResultSet.class) {
            // return hooks.adopt(this, target.method(arguments))
            loadHooksAndThis(code);
            callTarget(code, method);
            invoke(code, Hooks.class, ClassUtils.getMethod(Hooks.class, "adopt", Object.class, ResultSet.class));
        } else {
            callTarget(code, method);
        }
        code.visitInsn(Type.getReturnType(method).getOpcode(IRETURN));
        code.visitMaxs(0, 0);
    }

    private void callTarget(MethodVisitor code, Method method) {
        loadField(code, type);
        loadArguments(code, method);
        invoke(code, type, method);
    }

    private void loadHooksAndThis(MethodVisitor code) {
        loadField(code, Hooks.class);
        code.visitVarInsn(ALOAD, 0);
    }

    private void loadField(MethodVisitor code, Class<?> field) {
        code.visitVarInsn(ALOAD, 0);
        code.visitFieldInsn(GETFIELD, name, field.getSimpleName(), Type.getDescriptor(field));
    }

    private static void loadArguments(MethodVisitor code, Method method) {
        int slot = 1;
        for (Type argument : Type.getArgumentTypes(method)) {
            code.visitVarInsn(argument.getOpcode(ILOAD), slot);
            slot += argument.getSize();
        }
    }

    private static void invoke(MethodVisitor code, Class<?> owner, Method method) {
        code.visitMethodInsn(
                INVOKEINTERFACE, Type.getInternalName(owner), method.getName(), Type.getMethodDescriptor(method), true);
    }
}
