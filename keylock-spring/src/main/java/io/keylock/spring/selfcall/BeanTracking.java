package io.keylock.spring.selfcall;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.Handle;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/**
 * Follows the bean itself through one method's operand stack and local variables, to tell {@code this.work()} from
 * {@code other.work()}. Spring's copy of ASM has no analyser.
 *
 * <p>It makes one pass, in code order. A stack slot counts as the bean if it is so on any branch, and a variable if it
 * was last assigned so. What passes through a field or another method is lost from sight.
 *
 * <p>It also notes which variable an argument was loaded from. That counts only if it is so on every branch.
 */
abstract class BeanTracking extends MethodVisitor {
    private final BitSet locals;
    private final Map<Label, Slots> atJumpTargets = new HashMap<>();
    private final BitSet assigned = new BitSet();
    private Slots stack = new Slots(new BitSet(), 0);

    /** Starts with the bean in the given local variables. */
    BeanTracking(BitSet locals) {
        super(SpringAsmInfo.ASM_VERSION);
        this.locals = (BitSet) locals.clone();
    }

    /** Whether a field is known to hold the bean. */
    abstract boolean holdsBean(String field, String descriptor);

    /** Each argument is given as the variable that it was loaded from, or as -1. */
    abstract void calledOnBean(String owner, String name, String descriptor, boolean virtual, List<Integer> arguments);

    /** Whether the code so far has written to the variable. */
    boolean isAssigned(int variable) {
        return assigned.get(variable);
    }

    /** A lambda or method reference, with those of its captured slots that are the bean. */
    abstract void captured(Handle implementation, BitSet beanSlots);

    @Override
    public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
        List<Integer> arguments = new ArrayList<>();
        int slot = stack.size - argumentSlots(descriptor);
        for (Type argument : Type.getArgumentTypes(descriptor)) {
            arguments.add(stack.loadedFrom.getOrDefault(slot, -1));
            slot += argument.getSize();
        }
        BitSet beanSlots = pop(argumentSlots(descriptor));
        if (opcode == Opcodes.INVOKESTATIC) {
            Member function =
                    beanSlots.get(0) ? KotlinMethods.calledWithDefaults(new Member(owner, name, descriptor)) : null;
            if (function != null) {
                int count = Type.getArgumentTypes(function.descriptor()).length;
                calledOnBean(
                        function.owner(),
                        function.name(),
                        function.descriptor(),
                        true,
                        arguments.subList(1, 1 + count));
            }
        } else if (pop(1).get(0)) {
            calledOnBean(owner, name, descriptor, opcode != Opcodes.INVOKESPECIAL, arguments);
        }
        replace(0, Type.getReturnType(descriptor).getSize());
    }

    @Override
    public void visitInvokeDynamicInsn(String name, String descriptor, Handle bootstrap, Object... arguments) {
        BitSet beanSlots = pop(argumentSlots(descriptor));
        if (bootstrap.getOwner().equals("java/lang/invoke/LambdaMetafactory")) {
            captured((Handle) arguments[1], beanSlots);
        }
        replace(0, Type.getReturnType(descriptor).getSize());
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
        int size = Type.getType(descriptor).getSize();
        switch (opcode) {
            case Opcodes.GETSTATIC -> replace(0, size);
            case Opcodes.PUTSTATIC -> pop(size);
            case Opcodes.PUTFIELD -> pop(size + 1);
            default -> {
                replace(1, size);
                stack.bean.set(stack.size - 1, holdsBean(name, descriptor));
            }
        }
    }

    @Override
    public void visitVarInsn(int opcode, int variable) {
        int slot = stack.size;
        switch (opcode) {
            case Opcodes.ALOAD -> push(locals.get(variable));
            case Opcodes.ILOAD, Opcodes.FLOAD -> replace(0, 1);
            case Opcodes.LLOAD, Opcodes.DLOAD -> replace(0, 2);
            case Opcodes.LSTORE, Opcodes.DSTORE -> pop(2);
            // Only a suspend function that resumes writes to "this", and it puts back what was there.
            default -> locals.set(variable, pop(1).get(0) || (variable == 0 && locals.get(0)));
        }
        if (opcode <= Opcodes.ALOAD) {
            stack.loadedFrom.put(slot, variable);
        } else {
            assigned.set(variable);
        }
    }

    @Override
    public void visitIincInsn(int variable, int increment) {
        assigned.set(variable);
    }

    @Override
    public void visitInsn(int opcode) {
        if (opcode >= Opcodes.DUP && opcode <= Opcodes.DUP2_X2) {
            duplicate(1 + (opcode - Opcodes.DUP) / 3, (opcode - Opcodes.DUP) % 3);
        } else if (opcode == Opcodes.SWAP) {
            duplicate(1, 1);
            pop(1);
        } else if ((opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) || opcode == Opcodes.ATHROW) {
            pop(stack.size);
        } else {
            replace(StackEffects.popped(opcode), StackEffects.pushed(opcode));
        }
    }

    @Override
    public void visitIntInsn(int opcode, int operand) {
        replace(opcode == Opcodes.NEWARRAY ? 1 : 0, 1);
    }

    @Override
    public void visitLdcInsn(Object value) {
        replace(0, value instanceof Long || value instanceof Double ? 2 : 1);
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
        if (opcode != Opcodes.CHECKCAST) {
            replace(opcode == Opcodes.NEW ? 0 : 1, 1);
        }
    }

    @Override
    public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
        replace(dimensions, 1);
    }

    @Override
    public void visitJumpInsn(int opcode, Label target) {
        if (opcode == Opcodes.GOTO) {
            leaveFor(target);
        } else {
            pop(opcode >= Opcodes.IF_ICMPEQ && opcode <= Opcodes.IF_ACMPNE ? 2 : 1);
            mayJumpTo(target);
        }
    }

    @Override
    public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... cases) {
        pop(1);
        for (Label target : cases) {
            mayJumpTo(target);
        }
        leaveFor(otherwise);
    }

    @Override
    public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] cases) {
        visitTableSwitchInsn(0, 0, otherwise, cases);
    }

    @Override
    public void visitTryCatchBlock(Label start, Label end, Label handler, @Nullable String type) {
        atJumpTargets.put(handler, new Slots(new BitSet(), 1));
    }

    @Override
    public void visitLabel(Label label) {
        Slots jumped = atJumpTargets.remove(label);
        if (jumped != null) {
            stack = stack.or(jumped);
        }
    }

    private void mayJumpTo(Label target) {
        atJumpTargets.merge(target, stack.or(stack), Slots::or);
    }

    private void leaveFor(Label target) {
        mayJumpTo(target);
        pop(stack.size);
    }

    /** Copies the top slots to below those under them. */
    private void duplicate(int copied, int passed) {
        BitSet top = pop(copied + passed);
        for (int slot = 0; slot < copied; slot++) {
            push(top.get(passed + slot));
        }
        for (int slot = 0; slot < copied + passed; slot++) {
            push(top.get(slot));
        }
    }

    private void replace(int popped, int pushed) {
        pop(popped);
        stack.size += pushed;
    }

    private void push(boolean isBean) {
        stack.bean.set(stack.size++, isBean);
    }

    /** Code that only a backward jump reaches starts with an empty stack, and so may pop more than is known. */
    private BitSet pop(int slots) {
        int rest = Math.max(0, stack.size - slots);
        BitSet popped = slots > stack.size ? new BitSet() : stack.bean.get(rest, stack.size);
        stack.bean.clear(rest, stack.size);
        stack.loadedFrom.keySet().removeIf(slot -> slot >= rest);
        stack.size = rest;
        return popped;
    }

    private static int argumentSlots(String descriptor) {
        return (Type.getArgumentsAndReturnSizes(descriptor) >> 2) - 1;
    }

    /** An operand stack. No bit is set at or above its size. */
    private static final class Slots {
        final BitSet bean;
        final Map<Integer, Integer> loadedFrom = new HashMap<>();
        int size;

        Slots(BitSet bean, int size) {
            this.bean = bean;
            this.size = size;
        }

        Slots or(Slots other) {
            BitSet either = (BitSet) bean.clone();
            either.or(other.bean);
            Slots merged = new Slots(either, Math.max(size, other.size));
            // Of two sizes, the smaller is what a jump or a return left behind, and leads nowhere.
            merged.loadedFrom.putAll(size >= other.size ? loadedFrom : other.loadedFrom);
            if (size == other.size) {
                merged.loadedFrom.entrySet().retainAll(other.loadedFrom.entrySet());
            }
            return merged;
        }
    }
}
