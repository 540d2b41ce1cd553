Attribute VB_Name = "Binding"
' Makes a workbook's formulas call this copy of the add-in.
Option Explicit
Option Private Module

' Excel saves each call with the path of the add-in on the machine that saved it.
Public Sub Relink(ByVal book As Workbook)
    Dim sources As Variant, source As Variant
    sources = book.LinkSources(xlExcelLinks)
    If IsEmpty(sources) Then Exit Sub
    For Each source In sources
        If LCase$(source) Like "*[\/]costgrove.xlam" And LCase$(source) <> LCase$(ThisWorkbook.FullName) Then
            book.ChangeLink source, ThisWorkbook.FullName, xlLinkTypeExcelLinks
        End If
    Next
End Sub

' A formula written outside Excel may bind only once it is entered again. Returns 0 if all were re-entered.
Public Function Reenter(ByVal book As Workbook) As Long
    Dim sheet As Worksheet, formulas As Range, cell As Range
    For Each sheet In book.Worksheets
        Set formulas = FormulasOn(sheet)
        If sheet.ProtectContents Then
            Reenter = Reenter + 1
        ElseIf Not formulas Is Nothing Then
            For Each cell In formulas.Cells
                If InStr(1, cell.Formula, "COST_", vbTextCompare) > 0 Then
                    If Not Reentered(cell) Then Reenter = Reenter + 1
                End If
            Next
        End If
    Next
End Function

Private Function FormulasOn(ByVal sheet As Worksheet) As Range
    On Error Resume Next ' finding none is an error
    Set FormulasOn = sheet.Cells.SpecialCells(xlCellTypeFormulas)
End Function

' The cell is an Object so that this compiles in an Excel that has no Formula2.
Private Function Reentered(ByVal cell As Object) As Boolean
    On Error GoTo Refused
    If cell.HasArray Then
        If cell.Address = cell.CurrentArray.Cells(1, 1).Address Then cell.CurrentArray.FormulaArray = cell.FormulaArray
    ElseIf CanSpill(cell) Then
        cell.Formula2 = cell.Formula2
    Else
        cell.Formula = cell.Formula
    End If
    Reentered = True
Refused:
End Function

Private Function CanSpill(ByVal cell As Object) As Boolean
    On Error Resume Next
    CanSpill = cell.Formula2 <> ""
End Function
