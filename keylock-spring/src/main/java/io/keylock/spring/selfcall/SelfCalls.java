package io.keylock.spring.selfcall;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.FieldVisitor;
import org.springframework.asm.Handle;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/** Reads from class files the calls that a bean makes on itself, also from its lambdas and inner classes. */
final class SelfCalls {

    /**
     * One call on the bean.
     *
     * @param caller for a lambda, the method that it is written in
     * @param line zero if the class file has no line numbers
     * @param virtual false for a call through {@code super}
     * @param deferred whether it is in a lambda or is a method reference, and so may run after its caller has returned
     * @param passed for each argument, the position of the caller's parameter that it surely is, or -1; empty if deferred
     */
    record Call(Member caller, int line, Member callee, boolean virtual, boolean deferred, List<Integer> passed) {}

    private final Class<?> type;
    private final Set<String> beanDescriptors;
    private final List<Call> calls = new ArrayList<>();
    private final Set<String> classesRead = new HashSet<>();

    private SelfCalls(Class<?> type, Collection<Class<?>> beanTypes) {
        this.type = type;
        this.beanDescriptors = beanTypes.stream().map(Type::getDescriptor).collect(Collectors.toSet());
    }

    /** The calls written in {@code type}, which is one of the bean's types. */
    static List<Call> in(Class<?> type, Collection<Class<?>> beanTypes) throws IOException {
        SelfCalls found = new SelfCalls(type, beanTypes);
        found.read(Type.getInternalName(type), true);
        return found.calls;
    }

    private void read(String className, boolean isBean) throws IOException {
        if (!classesRead.add(className)) {
            return;
        }
        ClassFile file;
        try (InputStream bytes = type.getResourceAsStream("/" + className + ".class")) {
            file = new ClassFile(new ClassReader(bytes), isBean);
        }
        file.reader.accept(file, ClassReader.SKIP_FRAMES);
        for (String inner : file.innerClasses) {
            read(inner, false);
        }
    }

    private final class ClassFile extends ClassVisitor {
        final ClassReader reader;
        final List<String> innerClasses = new ArrayList<>();

        private final boolean isBean;
        private boolean isEnclosedByBean;

        ClassFile(ClassReader reader, boolean isBean) {
            super(SpringAsmInfo.ASM_VERSION);
            this.reader = reader;
            this.isBean = isBean;
        }

        @Override
        public void visitInnerClass(String name, @Nullable String outer, @Nullable String simpleName, int access) {
            // Kotlin marks its anonymous classes static, although they keep their enclosing instance.
            boolean mayBeEnclosed = outer == null || (access & Opcodes.ACC_STATIC) == 0;
            if (mayBeEnclosed && name.startsWith(reader.getClassName() + "$")) {
                innerClasses.add(name);
            }
        }

        @Override
        public @Nullable FieldVisitor visitField(
                int access, String name, String descriptor, @Nullable String signature, @Nullable Object value) {
            isEnclosedByBean |= isEnclosingBean(name, descriptor);
            return null;
        }

        @Override
        public @Nullable MethodVisitor visitMethod(
                int access, String name, String descriptor, @Nullable String signature, String @Nullable [] thrown) {
            Member suspending = KotlinMethods.withBody(new Member(reader.getClassName(), name, descriptor));
            if (isBean && suspending != null) {
                BitSet receiver = new BitSet();
                receiver.set(0);
                return new Code(suspending, receiver, List.of());
            }
            // A bridge only forwards the call that it got, and a lambda is read from where it is made.
            if ((access & Opcodes.ACC_SYNTHETIC) != 0 || KotlinMethods.isContinuation(reader.getSuperName())) {
                return null;
            }
            BitSet locals = new BitSet();
            locals.set(0, isBean && (access & Opcodes.ACC_STATIC) == 0);
            locals.set(1, isEnclosedByBean && name.equals("<init>"));
            return new Code(new Member(reader.getClassName(), name, descriptor), locals, List.of());
        }

        private boolean isEnclosingBean(String field, String descriptor) {
            return !isBean && field.startsWith("this$") && beanDescriptors.contains(descriptor);
        }

        private final class Code extends BeanTracking {
            private final Member caller;

            /** The lambdas that this code is in, outermost first. */
            private final List<Handle> lambdas;

            /** Completed at the end of the code, since a loop may assign a parameter after the call. */
            private final List<Supplier<Call>> found = new ArrayList<>();

            private int line;

            Code(Member caller, BitSet locals, List<Handle> lambdas) {
                super(locals);
                this.caller = caller;
                this.lambdas = lambdas;
            }

            @Override
            public void visitLineNumber(int number, Label start) {
                line = number;
            }

            @Override
            boolean holdsBean(String field, String descriptor) {
                return isEnclosingBean(field, descriptor);
            }

            @Override
            void calledOnBean(String owner, String name, String descriptor, boolean virtual, List<Integer> arguments) {
                Member callee = new Member(owner, name, descriptor);
                int at = line;
                boolean deferred = !lambdas.isEmpty();
                found.add(() -> new Call(
                        caller,
                        at,
                        callee,
                        virtual,
                        deferred,
                        deferred
                                ? List.of()
                                : arguments.stream().map(this::parameterIn).toList()));
            }

            @Override
            public void visitEnd() {
                found.forEach(call -> calls.add(call.get()));
            }

            private int parameterIn(int variable) {
                Type[] parameters = Type.getArgumentTypes(caller.descriptor());
                int slot = 1;
                for (int position = 0; position < parameters.length; position++) {
                    // A suspend function writes to a parameter only to restore it.
                    if (slot == variable && (!isAssigned(variable) || KotlinMethods.suspends(caller))) {
                        return position;
                    }
                    slot += parameters[position].getSize();
                }
                return -1;
            }

            @Override
            void captured(Handle code, BitSet beanSlots) {
                if (code.getOwner().equals(reader.getClassName())
                        && code.getName().contains("lambda$")) {
                    readLambda(code, beanSlots);
                } else if (beanSlots.get(0) && code.getTag() != Opcodes.H_INVOKESTATIC) {
                    Member callee = new Member(code.getOwner(), code.getName(), code.getDesc());
                    calls.add(
                            new Call(caller, line, callee, code.getTag() != Opcodes.H_INVOKESPECIAL, true, List.of()));
                }
            }

            /** What a lambda captures becomes its first local variables. */
            private void readLambda(Handle lambda, BitSet locals) {
                if (lambdas.contains(lambda)) {
                    return;
                }
                List<Handle> path = new ArrayList<>(lambdas);
                path.add(lambda);
                ClassVisitor body = new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
                    @Override
                    public @Nullable MethodVisitor visitMethod(
                            int access,
                            String name,
                            String descriptor,
                            @Nullable String signature,
                            String @Nullable [] thrown) {
                        return name.equals(lambda.getName()) && descriptor.equals(lambda.getDesc())
                                ? new Code(caller, locals, path)
                                : null;
                    }
                };
                reader.accept(body, ClassReader.SKIP_FRAMES);
            }
        }
    }
}
