; Variables for the device, with debug information of the shape that Flang 22 gives them.
target triple = "amdgcn-amd-amdhsa"

@cells = external addrspace(1) global [8 x { double, i32 }], !dbg !10
@unused = addrspace(1) global [8 x double] zeroinitializer, !dbg !20
@totals_ = addrspace(1) global [72 x i8] zeroinitializer, !dbg !30

define void @fill() {
  store double 2.5, ptr addrspacecast (ptr addrspace(1) @cells to ptr)
  store double 2.5, ptr addrspace(1) @totals_
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Fortran95, file: !2, emissionKind: FullDebug, globals: !{!10, !20, !30})
!2 = !DIFile(filename: "mesh.f90", directory: "/src")
!3 = !DIBasicType(name: "real(kind=8)", size: 64, encoding: DW_ATE_float)
!4 = !DIBasicType(name: "integer", size: 32, encoding: DW_ATE_signed)

; type(cell) :: cells(0:7), from another file. The type's size leaves out its padding.
!10 = !DIGlobalVariableExpression(var: !11, expr: !DIExpression())
!11 = distinct !DIGlobalVariable(name: "cells", scope: !1, type: !12, isDefinition: false)
!12 = !DICompositeType(tag: DW_TAG_array_type, baseType: !13, elements: !{!DISubrange(count: 8, lowerBound: 0)})
!13 = !DICompositeType(tag: DW_TAG_structure_type, name: "cell", size: 96, elements: !{!14, !15})
!14 = !DIDerivedType(tag: DW_TAG_member, name: "pressure", baseType: !3, size: 64, align: 64)
!15 = !DIDerivedType(tag: DW_TAG_member, name: "material", baseType: !4, size: 32, align: 32, offset: 64)

; real(8) :: unused(0:7), which has lost its lower bound.
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "unused", scope: !1, type: !22, isDefinition: true)
!22 = !DICompositeType(tag: DW_TAG_array_type, baseType: !3, elements: !{!DISubrange(count: 8)})

; The first member of common /totals/.
!30 = !DIGlobalVariableExpression(var: !31, expr: !DIExpression())
!31 = distinct !DIGlobalVariable(name: "mass", scope: !32, type: !3, isDefinition: true)
!32 = !DICommonBlock(scope: !1, declaration: null, name: "totals")
