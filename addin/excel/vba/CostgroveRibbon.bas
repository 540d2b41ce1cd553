Attribute VB_Name = "CostgroveRibbon"
' The ribbon's callbacks.
Option Explicit

' Python names a private copy of the workbook, if the button needs one, and the command to run.
' That command deletes the copy, then opens the result or shows the error.
Public Sub PressButton(control As IRibbonControl)
    Dim request As Variant, job As Variant, copyPath As String
    On Error GoTo Failed
    request = Array(control.ID, "", "", "", "", "")
    If control.Tag <> "nothing" Then
        If ActiveWorkbook Is Nothing Then Err.Raise 1000, , "Open a workbook, and enable editing, first."
        request(1) = ActiveWorkbook.Name
        request(2) = ActiveWorkbook.Path
    End If
    If control.Tag = "table" Then
        If Not ChoseTable(request) Then Exit Sub
    End If
    Failure = ""
    If Not Ask("prepare", request, job) Then Exit Sub
    copyPath = job(0)
    If copyPath <> "" Then SaveCopy copyPath
    Shell job(1), vbNormalNoFocus
    Application.StatusBar = "Costgrove is working. The result opens when it is ready."
    Application.OnTime Now + TimeSerial(0, 0, 10), "ClearCostgroveStatus"
    Exit Sub
Failed:
    MsgBox Err.Description, vbExclamation, "Costgrove"
    If copyPath <> "" Then Ask "discard", Array(copyPath), job
End Sub

Private Sub SaveCopy(ByVal copyPath As String)
    If ActiveWorkbook.Path = "" Or LCase$(ActiveWorkbook.Name) Like "*.xl*" Then
        ActiveWorkbook.SaveCopyAs copyPath
    Else
        ' A text file would be saved with its numbers rounded as shown, so its sheet goes in a new workbook.
        ActiveSheet.Copy
        ActiveWorkbook.SaveAs copyPath, xlOpenXMLWorkbook
        ActiveWorkbook.Close False
    End If
End Sub

Private Function ChoseTable(ByRef request As Variant) As Boolean
    Dim area As Range, target As String
    If TypeName(Selection) <> "Range" Then Err.Raise 1000, , "Select a cell in the table of past projects first."
    If Selection.Areas.Count > 1 Then Err.Raise 1000, , "Select one block of cells."
    Set area = Trimmed(Selection)
    If area.CountLarge = 1 Then
        If Not ActiveCell.ListObject Is Nothing Then
            Set area = ActiveCell.ListObject.Range
        ElseIf area.Worksheet.ProtectContents Then ' CurrentRegion fails there
            Err.Raise 1000, , "This sheet is protected, so select the whole table of past projects first."
        Else
            Set area = ActiveCell.CurrentRegion
        End If
    End If
    target = InputBox("Which column of " & area.Address(False, False) & " should be estimated? Type its header.", _
        "Costgrove", area.Worksheet.Cells(area.Row, ActiveCell.Column).Text)
    request(3) = area.Worksheet.Name
    request(4) = area.Address(False, False)
    request(5) = target
    ChoseTable = target <> ""
End Function

Public Sub ClearCostgroveStatus()
    Application.StatusBar = False
End Sub

Public Sub RepairFormulas(control As IRibbonControl)
    On Error GoTo Failed
    Failure = ""
    If ActiveWorkbook Is Nothing Then Exit Sub
    Relink ActiveWorkbook
    If Reenter(ActiveWorkbook) > 0 Then Err.Raise 1000, , "Some formulas were left as they are. If a sheet is protected, unprotect it and try again."
    Exit Sub
Failed:
    MsgBox Err.Description, vbExclamation, "Costgrove"
End Sub

Public Sub ShowHelp(control As IRibbonControl)
    On Error GoTo Failed
    Workbooks.Open(Setting("Help"), ReadOnly:=True).Worksheets("Help").Activate
    Exit Sub
Failed:
    MsgBox "Cannot open the help. Run ""costgrove install"" again. " & Err.Description, vbExclamation, "Costgrove"
End Sub
